package gate

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// basis fetches any preview, and fills the wording with it. It refuses a run whose
// words or request would lack a value, whether or not a card comes first.
func (e *entry) basis(ctx context.Context, t target, args jsonval.Value) (basis invocation.Basis, words manifest.Words, err error) {
	var preview call.Outcome
	if t.action.Preview != "" {
		if preview, err = e.preview(ctx, t.sibling(t.action.Preview), args); err != nil {
			return basis, words, err
		}
	}
	words = e.Words(t.action, args, preview.Result)
	if words.Fault != "" && (t.action.Risk != manifest.Read || t.action.Preview != "" || t.action.Asks(args)) {
		return basis, words, refuse(call.Invalid, "%s", words.Fault)
	}
	// Nobody is asked to approve what cannot be sent.
	if err := e.buildable(ctx, t, call.Request{Args: args, Preview: preview.Result}, anySecret); err != nil {
		return basis, words, err
	}
	basis.Summary = words.Summary()
	if basis.Preview, err = e.keep(ctx, preview.Result); err == nil && !t.action.Client() {
		basis.SealedPreview, err = e.keepSealed(ctx, preview.Unredacted)
	}
	return basis, words, err
}

// preview asks the app for its own figures. It gets no links to files: handing
// those over is what the user has yet to approve.
func (e *entry) preview(ctx context.Context, read target, args jsonval.Value) (call.Outcome, error) {
	notARead := refuse(call.Invalid, "its preview is not a plain read")
	if read.action.Risk != manifest.Read {
		return call.Outcome{}, notARead
	}
	request, err := e.request(ctx, read, args, false)
	if err != nil {
		return call.Outcome{}, err
	}
	request.Key, request.Timeout, request.AllowedRisk = string(e.ID)+"-preview-"+newToken(), read.action.Timeout(), manifest.Read
	sent, err := e.send(ctx, read, request, e.gate.Now().Add(request.Timeout))
	switch outcome := sent.Outcome; {
	case err != nil:
		return outcome, err
	case outcome.Status == call.Done && outcome.Result != nil && len(outcome.Result) <= MaxArgsBytes:
		return outcome, nil
	case outcome.Status == call.Done:
		return outcome, refuse(call.Invalid, "its preview is over the limit of 128 KB")
	case outcome.Error == "":
		return outcome, notARead
	case outcome.Code == call.Unreachable:
		return outcome, refuse(call.Unreachable, "its preview failed: %s", outcome.Error)
	default:
		return outcome, refuse(call.Invalid, "its preview failed: %s", outcome.Error)
	}
}
