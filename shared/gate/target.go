package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

// target is an action, as the registry has it today.
type target struct {
	app    *registry.App
	action *manifest.Action
}

func (t target) route() invocation.Route { return invocation.RouteOf(t.app.App, t.action) }

// sibling is another action of the same app. A checked manifest names none that it lacks.
func (t target) sibling(id string) target { return target{t.app, t.app.Action(id)} }

func (g *Gate) action(ctx context.Context, appID, actionID string) (target, error) {
	app, err := g.Registry.App(ctx, appID)
	switch {
	case errors.Is(err, problem.NotFound):
		return target{}, problem.New(problem.UnknownAction, "there is no app %q", appID)
	case err != nil:
		return target{}, err
	case app.Off:
		return target{}, problem.New(problem.UnknownAction, "the app %q is turned off", appID)
	case app.Action(actionID) == nil:
		return target{}, problem.New(problem.UnknownAction, "the app %q has no action %q", appID, actionID)
	default:
		return target{app, app.Action(actionID)}, nil
	}
}

// target returns a step's action, if it still goes where it did when the user
// was shown it. Otherwise the error is a problem that says what has changed.
func (e *entry) target(ctx context.Context, side invocation.Side) (target, error) {
	id := e.Action
	if side == invocation.Undo {
		id = e.Inverse
	}
	t, err := e.gate.action(ctx, e.App, id)
	switch {
	case err != nil:
	case t.app.Instance() != e.AppInstance:
		err = problem.New(problem.Conflict, "the app %q has been deleted since, and another has its id", e.App)
	case !t.app.HasTarget(t.action, e.Step(side).Route.Target):
		err = problem.New(problem.Conflict, "where or how %s is sent has changed since", t.action.Name)
	}
	return t, err
}

// app returns the invocation's app, on or off, or nil if it has been deleted.
func (e *entry) app(ctx context.Context) (*registry.App, error) {
	app, err := e.gate.Registry.App(ctx, e.App)
	if errors.Is(err, problem.NotFound) || err == nil && app.Instance() != e.AppInstance {
		return nil, nil
	}
	return app, err
}
