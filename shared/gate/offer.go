package gate

import (
	"bytes"
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// offer works out the inverse's arguments now, so that an Undo on offer can run. No error
// quotes the result, which is not the user's to see.
func (r *results) offer(ctx context.Context, inv *records.Handle, t target, outcome call.Outcome, caveat invocation.Caveat, old jsonval.Value) (*invocation.Offer, error) {
	if caveat.Unanswered() && len(t.action.Undo.From(manifest.FromResult)) == 0 && t.action.Before == "" { // the inverse might take away what was there before
		return nil, refuse(invocation.Invalid, "nothing shows that there is anything to undo")
	}
	args, err := inv.Values.Load(ctx, inv.Args)
	if err != nil {
		return nil, err
	}
	inverse := t.sibling(inv.Inverse)
	offer, sources := invocation.Offer{Route: invocation.InverseRouteOf(inverse.app.App, inverse.action)}, manifest.Sources{Args: args, Result: outcome.Result}
	if t.action.Before != "" {
		var check invocation.UndoCheck
		if sources.Restore, check, err = r.edits.afterRun(ctx, inv, t, args, outcome, old); err == nil {
			offer.Check, err = inv.Values.Keep(ctx, jsonval.Of(check))
		}
		if err != nil {
			return nil, err
		}
	}
	shown, err := undoArgs(t, sources)
	actual := shown
	if outcome.Unredacted != nil {
		sources.Result = outcome.Unredacted
		actual, err = undoArgs(t, sources)
	}
	holdsSecret := !bytes.Equal(actual, shown)
	switch {
	case err != nil:
		return nil, err
	case arguments.CheckSchema(inverse.action, actual) != nil:
		return nil, refuse(invocation.Invalid, "the inverse's arguments do not fit its schema")
	case holdsSecret && inverse.action.Client():
		return nil, refuse(invocation.Invalid, "the inverse's arguments hold a secret, which the user's device may not have")
	}
	if err := r.sender.buildable(ctx, inv, inverse, call.Request{Args: actual, Undo: true}); err != nil {
		return nil, err
	}

	if offer.Args, err = inv.Values.Keep(ctx, shown); err == nil && holdsSecret {
		offer.SealedArgs, err = inv.Values.KeepSealed(ctx, actual)
	}
	if err != nil {
		return nil, err
	}
	offer.Line = r.line(ctx, inv, t, args, outcome.Result, caveat)
	return &offer, nil
}

func undoArgs(t target, sources manifest.Sources) (jsonval.Value, error) {
	filled, err := t.action.Undo.Fill(sources)
	if err != nil {
		return nil, refuse(invocation.Invalid, "%v", err)
	}
	return validObject(filled, "the inverse's arguments", problem.InvalidArgs)
}
