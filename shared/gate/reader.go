package gate

import (
	"context"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// reader calls the reads that serve another action: its preview, and its before.
type reader struct {
	records *records.Records
	sender  *sender
}

// preview asks the app for its own figures.
func (r *reader) preview(ctx context.Context, inv *records.Handle, read target, args jsonval.Value) (call.Outcome, error) {
	outcome, err := r.read(ctx, inv, "preview", read, args, read.action.Timeout())
	if err == nil && len(outcome.Result) > MaxArgsBytes {
		err = refuse(invocation.Invalid, "its preview is over the limit of 128 KB")
	}
	return outcome, err
}

// read returns a done outcome that has a result, or an error. The app gets no links to
// files: handing those over is what the user has yet to approve.
func (r *reader) read(ctx context.Context, inv *records.Handle, role string, read target, args jsonval.Value, timeout time.Duration) (call.Outcome, error) {
	notARead := refuse(invocation.Invalid, "its %s is not a plain read", role)
	if read.action.Risk != manifest.Read {
		return call.Outcome{}, notARead
	}
	request, err := r.sender.request(ctx, inv, read, arguments.ListedBy(read.action, args), false)
	if err != nil {
		return call.Outcome{}, err
	}
	request.Key, request.Timeout, request.AllowedRisk = string(inv.ID)+"-"+role+"-"+newToken(), timeout, manifest.Read
	isBefore := role == "before"
	if isBefore { // another action's template may have put any secret there
		request.WantsETag, request.Hidden = true, allSecrets(read, request.Secrets)
	}
	sent, err := r.sender.send(ctx, inv, read, request, r.records.Now().Add(timeout))
	switch outcome := sent.Outcome; {
	case err != nil:
		return outcome, err
	case outcome.Status == call.Done && outcome.Result != nil:
		return outcome, nil
	case outcome.Error == "":
		return outcome, notARead
	case outcome.Code == invocation.Unreachable, isBefore && (outcome.Status == call.Unknown || outcome.RateLimited):
		return outcome, refuse(invocation.Unreachable, "its %s failed: %s", role, outcome.Error)
	default:
		return outcome, refuse(invocation.Invalid, "its %s failed: %s", role, outcome.Error)
	}
}
