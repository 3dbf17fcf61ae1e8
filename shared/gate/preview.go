package gate

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// basis fetches any preview, and fills the wording with it. It refuses a run whose
// words or request would lack a value, whether or not a card comes first.
func (p *planner) basis(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (basis invocation.Basis, words manifest.Words, err error) {
	var preview call.Outcome
	if t.action.Preview != "" {
		if preview, err = p.preview(ctx, inv, t.sibling(t.action.Preview), args); err != nil {
			return basis, words, err
		}
	}
	words = arguments.Words(t.action, inv.Locale, args, preview.Result)
	if words.Fault != "" && (t.action.Risk != manifest.Read || t.action.Preview != "" || t.action.Confirm != nil || len(t.action.ConfirmIf) > 0) {
		return basis, words, refuse(invocation.Invalid, "%s", words.Fault)
	}
	// Nobody is asked to approve what cannot be sent.
	if err := p.sender.buildable(ctx, inv, t, call.Request{Args: args, Preview: preview.Result}); err != nil {
		return basis, words, err
	}
	basis.Summary = words.Summary()
	if basis.Preview, err = inv.Values.Keep(ctx, preview.Result); err == nil && !t.action.Client() {
		basis.SealedPreview, err = inv.Values.KeepSealed(ctx, preview.Unredacted)
	}
	return basis, words, err
}

// preview asks the app for its own figures. It gets no links to files: handing
// those over is what the user has yet to approve.
func (p *planner) preview(ctx context.Context, inv *records.Handle, read target, args jsonval.Value) (call.Outcome, error) {
	notARead := refuse(invocation.Invalid, "its preview is not a plain read")
	if read.action.Risk != manifest.Read {
		return call.Outcome{}, notARead
	}
	request, err := p.sender.request(ctx, inv, read, arguments.ListedBy(read.action, args), false)
	if err != nil {
		return call.Outcome{}, err
	}
	request.Key, request.Timeout, request.AllowedRisk = string(inv.ID)+"-preview-"+newToken(), read.action.Timeout(), manifest.Read
	sent, err := p.sender.send(ctx, inv, read, request, p.records.Now().Add(request.Timeout))
	switch outcome := sent.Outcome; {
	case err != nil:
		return outcome, err
	case outcome.Status == call.Done && outcome.Result != nil && len(outcome.Result) <= MaxArgsBytes:
		return outcome, nil
	case outcome.Status == call.Done:
		return outcome, refuse(invocation.Invalid, "its preview is over the limit of 128 KB")
	case outcome.Error == "":
		return outcome, notARead
	case outcome.Code == invocation.Unreachable:
		return outcome, refuse(invocation.Unreachable, "its preview failed: %s", outcome.Error)
	default:
		return outcome, refuse(invocation.Invalid, "its preview failed: %s", outcome.Error)
	}
}
