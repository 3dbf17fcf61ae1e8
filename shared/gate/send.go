package gate

import (
	"context"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
)

// request gathers what any call of an action needs.
func (e *entry) request(ctx context.Context, t target, args jsonval.Value, withLinks bool) (call.Request, error) {
	request := call.Request{App: t.app.App, Action: t.action, InvocationID: string(e.ID), User: e.User}
	var err error
	if request.Args, err = e.withFiles(ctx, t, args, withLinks); err != nil {
		return request, err
	}
	if request.Secrets, err = e.gate.Registry.Secrets(ctx, t.app); err != nil {
		return request, err
	}
	request.AccessToken, err = e.accessToken(ctx, t)
	return request, err
}

// buildable is call.Buildable for a request that has only its values. It returns a
// Failure if the request could not be sent.
func (e *entry) buildable(ctx context.Context, t target, request call.Request, isSet func(secret string) bool, toCome ...string) (err error) {
	request.App, request.Action, request.User = t.app.App, t.action, e.User
	if request.Args, err = e.withFiles(ctx, t, request.Args, true); err != nil {
		return err
	}
	if err := call.Buildable(request, isSet, toCome...); err != nil {
		return refuse(call.Invalid, "%v", err)
	}
	return nil
}

// anySecret stands for secrets that the admin can still set before the call.
func anySecret(string) bool { return true }

// withFiles puts the files that the user was shown in place of their ids.
func (e *entry) withFiles(ctx context.Context, t target, args jsonval.Value, withLinks bool) (jsonval.Value, error) {
	refs, err := e.files(ctx)
	if err != nil || len(refs) == 0 {
		return args, err
	}
	linked, err := e.links(ctx, refs)
	return t.action.ReplaceFiles(args, func(id string) jsonval.Value {
		shown, ok := linked[id]
		if !ok {
			return jsonval.Of(id)
		}
		if !withLinks {
			shown.URL = ""
		}
		return jsonval.Of(shown.ForApp())
	}), err
}

func (e *entry) links(ctx context.Context, refs []file.Ref) (map[string]file.File, error) {
	linked, err := e.gate.Files.Links(ctx, e.User, refs)
	byID := make(map[string]file.File, len(linked))
	for _, f := range linked {
		byID[f.ID] = f
	}
	return byID, err
}

// sending is the last outcome of a call that may have been sent twice.
type sending struct {
	call.Outcome
	// TurnedAway means that the app refused the user's token, at least once.
	TurnedAway bool
}

// send calls the app. If the app refuses the user's token it has done nothing, so the token
// is renewed and the call sent once more, to end by until. The key stays the same, since a
// crash in between must leave the key that the app last had. The error is why it could
// not be sent again.
func (e *entry) send(ctx context.Context, t target, request call.Request, until time.Time) (sending, error) {
	outcome, err := e.sendOnce(ctx, t, request)
	sent := sending{outcome, outcome.Unauthorized && request.AccessToken != ""}
	if err != nil || !sent.TurnedAway {
		return sent, err
	}
	if request.AccessToken, err = e.accessToken(ctx, t); err != nil {
		return sent, err
	}
	// A call that is cut short for want of time would be in doubt, so it needs a fair share.
	left := until.Sub(e.gate.Now())
	if left < request.Timeout/2 {
		return sent, errOutOfTime
	}
	request.Timeout = min(request.Timeout, left)
	if sent.Outcome, err = e.sendOnce(ctx, t, request); err != nil {
		logline.Fault(ctx, err)
	}
	return sent, nil
}

// sendOnce keeps time in hand to write the outcome. The error is from noting a refused token.
func (e *entry) sendOnce(ctx context.Context, t target, request call.Request) (call.Outcome, error) {
	ctx, cancel := sparing(ctx)
	defer cancel()
	caller := e.gate.HTTP
	if t.app.MCP != nil && t.action.HTTP == nil {
		caller = e.gate.MCP
	}
	outcome := caller.Call(ctx, request)
	logline.Note(ctx, "outcome", string(outcome.Status))
	if outcome.Unauthorized && request.AccessToken != "" {
		return outcome, e.gate.Accounts.Rejected(ctx, e.User, t.app, t.action.Account, request.AccessToken)
	}
	return outcome, nil
}
