package gate

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// prepare builds the request for a step that has just been claimed.
func (e *entry) prepare(ctx context.Context, side invocation.Side) (target, call.Request, error) {
	t, args, err := e.stepArgs(ctx, side)
	if err != nil {
		return t, call.Request{}, err
	}
	if err := e.stillAllowed(ctx, side, t, args); err != nil {
		return t, call.Request{}, err
	}
	request, err := e.request(ctx, t, args, true)
	if err != nil {
		return t, request, err
	}
	step := e.Step(side)
	request.Undo, request.Key = side == invocation.Undo, e.IdempotencyKey(side)
	request.Timeout, request.AllowedRisk = step.Route.Timeout, e.AllowedRisk(side)
	if e.SealedPreview != "" || e.SealedUndoArgs != "" {
		request.Hidden = allSecrets(t, request.Secrets)
	}
	if side == invocation.Run {
		if request.Preview, err = e.loadForApp(ctx, e.Preview, e.SealedPreview); err == nil {
			request.Resume, err = e.resume(ctx)
		}
	}
	if err == nil && !e.gate.Now().Before(step.LeaseEnd()) {
		err = errOutOfTime
	}
	return t, request, err
}

// allSecrets is for a call whose values hold a secret that its own template may not use.
func allSecrets(t target, secrets call.Secrets) (values []string) {
	for _, name := range t.app.SecretNames() {
		if value, err := secrets.Secret(name); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// stillAllowed holds a step to today's manifest and consents. Either may have
// been tightened while it waited on a card, in a queue or for a retry.
func (e *entry) stillAllowed(ctx context.Context, side invocation.Side, t target, args jsonval.Value) error {
	justProposed := e.Revision == 1
	switch step := e.Step(side); {
	case !step.DoubtedAt.IsZero() && step.Route.Idempotent && !t.action.Idempotent:
		return refuse(call.Changed, "its app no longer says that it is idempotent")
	case side == invocation.Undo || justProposed:
		return nil
	}
	if asks, err := e.needsTap(ctx, t, args); err != nil {
		return err
	} else if asks {
		return refuse(call.Changed, "it now needs the user's approval")
	}
	if e.Risk == manifest.Read && t.action.Risk != manifest.Read { // a read's time-out is told as a failure
		return refuse(call.Changed, "it is no longer a read")
	}
	if err := problem.InFields(problem.InvalidArgs, "args", t.action.CheckArgs(args)); err != nil {
		return refuse(call.Changed, "its arguments no longer fit the action's schema (%v)", err)
	}
	return e.requireConsent(ctx, t)
}

func (e *entry) stepArgs(ctx context.Context, side invocation.Side) (t target, args jsonval.Value, err error) {
	if t, err = e.target(ctx, side); err != nil {
		return t, nil, err
	}
	if side == invocation.Undo {
		args, err = e.loadForApp(ctx, e.UndoArgs, e.SealedUndoArgs)
	} else {
		args, err = e.load(ctx, e.Args)
	}
	return t, args, err
}
