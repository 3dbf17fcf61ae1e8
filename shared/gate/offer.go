package gate

import (
	"bytes"
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// A write runs with no tap only because it can be undone. This file judges that before
// the write, works the undo out after it, and learns from a write that was left with none.

// undoWillWork reports whether nothing known so far stands in the inverse's way.
func (e *entry) undoWillWork(ctx context.Context, t target, args jsonval.Value) (bool, error) {
	inverse := t.sibling(e.Inverse)
	known, ok := t.action.Undo.Foresee(inverse.action, args)
	if !ok {
		return false, nil
	}
	err := e.buildable(ctx, inverse, call.Request{Args: known, Undo: true}, t.app.HasSecret, t.action.Undo.FromResult()...)
	if _, cannot := errors.AsType[invocation.Failure](err); cannot {
		return false, nil
	}
	hasFailed, readErr := e.gate.Registry.UndoHasFailedFor(ctx, e.ID.Owner(), t.app, t.action.ID)
	return !hasFailed, errors.Join(err, readErr)
}

// undoFailed makes the action ask this user from now on, and alerts the admin. An undo
// that was foreseen not to work says nothing of the next one.
func (e *entry) undoFailed(ctx context.Context, t target) {
	args, err := e.load(ctx, e.Args)
	if err == nil {
		var expected bool
		if expected, err = e.undoWillWork(ctx, t, args); expected || err != nil {
			logline.Count(ctx, logline.UndoUnavailable)
			err = e.gate.Registry.MarkUndoFailed(ctx, e.ID.Owner(), t.app, t.action.ID)
		}
	}
	if err != nil {
		logline.Fault(ctx, err)
	}
}

// offer works out the inverse's arguments now, so that an Undo on offer can run. No error
// quotes the result, which is not the user's to see.
func (e *entry) offer(ctx context.Context, t target, outcome call.Outcome, caveat invocation.Caveat) (*invocation.Offer, error) {
	if caveat.Unanswered() && len(t.action.Undo.FromResult()) == 0 { // the inverse might take away what was there before
		return nil, refuse(call.Invalid, "nothing shows that there is anything to undo")
	}
	args, err := e.load(ctx, e.Args)
	if err != nil {
		return nil, err
	}
	inverse := t.sibling(e.Inverse)
	shown, err := undoArgs(t, args, outcome.Result)
	actual := shown
	if outcome.Unredacted != nil {
		actual, err = undoArgs(t, args, outcome.Unredacted)
	}
	holdsSecret := !bytes.Equal(actual, shown)
	switch {
	case err != nil:
		return nil, err
	case inverse.action.CheckSchema(actual) != nil:
		return nil, refuse(call.Invalid, "the inverse's arguments do not fit its schema")
	case holdsSecret && inverse.action.Client():
		return nil, refuse(call.Invalid, "the inverse's arguments hold a secret, which the user's device may not have")
	}
	if err := e.buildable(ctx, inverse, call.Request{Args: actual, Undo: true}, anySecret); err != nil {
		return nil, err
	}

	offer := invocation.Offer{Route: invocation.InverseRouteOf(inverse.app.App, inverse.action)}
	if offer.Args, err = e.keep(ctx, shown); err == nil && holdsSecret {
		offer.SealedArgs, err = e.keepSealed(ctx, actual)
	}
	if err != nil {
		return nil, err
	}
	offer.Line = e.line(ctx, t, args, outcome.Result, caveat)
	return &offer, nil
}

func undoArgs(t target, args, result jsonval.Value) (jsonval.Value, error) {
	filled, err := t.action.Undo.Fill(args, result)
	if err != nil {
		return nil, refuse(call.Invalid, "%v", err)
	}
	return tidyObject(filled, "the inverse's arguments", problem.InvalidArgs)
}
