package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

// targets finds the action that a step is to be sent to.
type targets struct{ apps Apps }

// target is an action, as the registry has it today.
type target struct {
	app    *registry.App
	action *manifest.Action
}

func (t target) route() invocation.Route { return invocation.RouteOf(t.app.App, t.action) }

// sibling is another action of the same app. A checked manifest names none that it lacks.
func (t target) sibling(id string) target { return target{t.app, t.app.Action(id)} }

func (ts *targets) named(ctx context.Context, appID, actionID string) (target, error) {
	app, err := ts.apps.App(ctx, appID)
	switch {
	case errors.Is(err, problem.NotFound):
		return target{}, problem.New(problem.UnknownAction, "there is no app %q", appID)
	case err != nil:
		return target{}, err
	case app.Off:
		return target{}, problem.New(problem.UnknownAction, "the app %q is turned off", appID)
	case app.Action(actionID) == nil:
		return target{}, noAction(appID, actionID)
	default:
		return target{app, app.Action(actionID)}, nil
	}
}

// proposed finds the action that an agent names. To an agent, a hidden one does not exist.
func (ts *targets) proposed(ctx context.Context, appID, actionID string) (target, error) {
	t, err := ts.named(ctx, appID, actionID)
	if err == nil && t.action.Hidden {
		return target{}, noAction(appID, actionID)
	}
	return t, err
}

func noAction(appID, actionID string) error {
	return problem.New(problem.UnknownAction, "the app %q has no action %q", appID, actionID)
}

// ofStep returns a step's action, if it still goes where it did when the user
// was shown it. Otherwise the error is a problem that says what has changed.
func (ts *targets) ofStep(ctx context.Context, inv *records.Handle, side invocation.Side) (target, error) {
	id := inv.Action
	if side == invocation.Undo {
		id = inv.Inverse
	}
	t, err := ts.named(ctx, inv.App, id)
	switch {
	case err != nil:
	case t.app.Instance() != inv.AppInstance:
		err = problem.New(problem.Conflict, "the app %q has been deleted since, and another has its id", inv.App)
	case !t.app.HasTarget(t.action, inv.Step(side).Route.Target):
		err = problem.New(problem.Conflict, "where or how %s is sent has changed since", t.action.Name)
	}
	return t, err
}

// withArgs is ofStep, with the arguments that the step is to be sent.
func (ts *targets) withArgs(ctx context.Context, inv *records.Handle, side invocation.Side) (t target, args jsonval.Value, err error) {
	if t, err = ts.ofStep(ctx, inv, side); err != nil {
		return t, nil, err
	}
	if side == invocation.Undo {
		args, err = inv.Values.LoadForApp(ctx, inv.UndoArgs, inv.SealedUndoArgs)
	} else {
		args, err = inv.Values.Load(ctx, inv.Args)
	}
	return t, args, err
}

// ofStepIfThere is ofStep for an outcome that someone else saw. The action may
// have gone since, which costs the undo and not the outcome.
func (ts *targets) ofStepIfThere(ctx context.Context, inv *records.Handle, side invocation.Side) (target, error) {
	t, err := ts.ofStep(ctx, inv, side)
	if problem.As(err) != nil {
		return target{}, nil
	}
	return t, err
}
