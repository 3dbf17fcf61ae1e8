package gate

import (
	"context"
	"time"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// Tap is a tap on Undo, or the SDK's report on an inverse that it ran.
type Tap struct {
	// Retry names the attempt that the user knows may have happened, and wants tried again.
	Retry  int64   `json:"retry"`
	Report *Report `json:"report"`
	// Connect begins a sign-in, in place of a tap.
	Connect *struct {
		ReturnURL string `json:"return_url"`
	} `json:"connect"`
}

// Undo runs an action's inverse once, however often it is tapped. It returns an
// invocation.UndoStatus, or a Handout if the user's SDK is to run it.
func (g *Gate) Undo(ctx context.Context, viewer Viewer, id string, tap Tap) (any, error) {
	e, err := g.entryFor(ctx, viewer, id)
	if err != nil {
		return nil, err
	}
	ctx, cancel := detach(ctx)
	defer cancel()
	if tap.Report != nil {
		return e.afterTry(e.report(ctx, invocation.Undo, *tap.Report))
	}

	if tap.Connect != nil {
		return e.connectForUndo(ctx, tap.Connect.ReturnURL)
	}

	a := attempt{side: invocation.Undo, token: newToken()}
	won, err := e.claimUndo(ctx, a.token, tap.Retry)
	switch {
	case err != nil:
		return nil, err
	case !won:
		return e.afterLosing()
	case e.Undo.Route.Via == invocation.ViaWorker:
		return e.afterTry(e.insist(ctx, e.HandOver(a.token)))
	case e.Undo.Route.Via == invocation.ViaRequest:
		return e.afterTry(e.perform(ctx, a))
	}
	handout, err := e.handOut(ctx, a)
	if handout == nil {
		return e.afterTry(err)
	}
	return handout, nil
}

func (e *entry) claimUndo(ctx context.Context, token string, retry int64) (bool, error) {
	won, err := e.claim(ctx, invocation.Undo, token, invocation.ClaimUndo(e.ID, token, e.gate.Now()))
	if won || err != nil {
		return won, err
	}
	if err := e.settle(ctx); err != nil {
		return false, err
	}
	if step := e.Undo; step.State != invocation.Unknown || !step.Route.Idempotent && retry != step.Attempt {
		return false, nil
	}
	return e.claim(ctx, invocation.Undo, token, e.Retry(invocation.Undo, invocation.ByUser, e.gate.Now(), invocation.ToRunning(token)))
}

// connectForUndo begins a sign-in to the account that acted. It runs nothing: the
// inverse needs a tap of its own afterwards.
func (e *entry) connectForUndo(ctx context.Context, returnURL string) (any, error) {
	if err := e.catchUp(ctx); err != nil {
		return nil, err
	}
	status := brief(e.UndoStatus(e.gate.Now()))
	if status.ConnectLabel == "" {
		return e.afterLosing()
	}
	t, err := e.target(ctx, invocation.Undo)
	if err != nil {
		return nil, err
	}
	signIn := account.SignIn{InvocationID: string(e.ID), ReturnURL: returnURL}
	if e.boundTo(t) {
		signIn.Identity = e.Account
	}
	status.AuthorizeURL, err = e.gate.Accounts.Begin(ctx, e.User, t.app, t.action.Account, signIn)
	return status, err
}

// afterTry says how a try went, even if the window has closed meanwhile.
func (e *entry) afterTry(err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return brief(e.UndoStatus(time.Time{})), nil
}

func (e *entry) afterLosing() (any, error) {
	switch status := e.UndoStatus(e.gate.Now()); status.State {
	case invocation.UndoExpired:
		return nil, problem.New(problem.UndoExpired, "undo was on offer until %s", status.Until)
	case invocation.UndoUnavailable, invocation.Available: // or it finished only after the tap
		return nil, problem.New(problem.NotUndoable, "%s has no undo on offer, or has not run", e.Name)
	default:
		return brief(status), nil
	}
}

// brief is a status as the reply to a tap gives it.
func brief(status invocation.UndoStatus) invocation.UndoStatus {
	if status.Until = ""; status.State != invocation.Unknown {
		status.Attempt = 0
	}
	return status
}
