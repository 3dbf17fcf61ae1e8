package gate

import (
	"context"
	"maps"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// maxBeforeTime leaves a request time for the write that follows the read.
const maxBeforeTime = 6 * time.Second

// edits serves an action with a before. It reads the old values ahead of the write, and
// keeps the write from replacing a later change. undo_check.go does the same for its undo.
type edits struct {
	reader *reader
}

// oldValues reads what the write would replace. It leaves out a value that is too large to
// send back, or holds one of the app's secrets, which may be neither shown nor stored.
func (e *edits) oldValues(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (jsonval.Value, error) {
	outcome, err := e.read(ctx, inv, t.sibling(t.action.Before), args, t.action.Timeout())
	if err != nil {
		return nil, err
	}
	old := t.action.Undo.OldValues(outcome.Result)
	if outcome.Unredacted != nil {
		old = sameIn(old, t.action.Undo.OldValues(outcome.Unredacted))
	}
	room := MaxArgsBytes
	return jsonval.Where(old, func(_ string, value jsonval.Value) bool {
		fits := len(value) <= room
		if fits {
			room -= len(value)
		}
		return fits
	}), nil
}

// read takes no more than half of the time of the step that it serves.
func (e *edits) read(ctx context.Context, inv *records.Handle, read target, args jsonval.Value, stepTimeout time.Duration) (call.Outcome, error) {
	return e.reader.read(ctx, inv, "before", read, args, min(read.action.Timeout(), stepTimeout/2, maxBeforeTime))
}

// checkRun refuses a write whose old values have changed since they were shown or stored. It
// returns them as they are just ahead of a first call, and nil for a call that is sent again.
func (e *edits) checkRun(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (jsonval.Value, error) {
	if t.action.Before == "" {
		return nil, refuse(invocation.Changed, "it no longer has a before with which to check its old values")
	}
	stored, err := inv.Values.Load(ctx, inv.OldValues)
	if err != nil || inv.JustProposed() {
		return stored, err
	}
	old, err := e.oldValues(ctx, inv, t, args)
	if err != nil {
		return nil, err
	}
	was, _ := t.action.ToRestore(args, stored)
	switch is := named(old, was); {
	case !inv.Sent() && jsonval.Same(is, was):
		return old, nil
	case inv.Sent() && (jsonval.Same(is, was) || jsonval.Same(is, named(args, was))): // its earlier call may have landed
		return nil, nil
	}
	return nil, refuse(invocation.Overtaken, "what it would replace has been changed since it was proposed")
}

// sameIn returns the members of an object that the other has too, with the same value.
func sameIn(object, other jsonval.Value) jsonval.Value {
	others := maps.Collect(jsonval.Members(other))
	return jsonval.Where(object, func(name string, value jsonval.Value) bool {
		return others[name] != nil && jsonval.Same(value, others[name])
	})
}

// named returns the members of an object whose names the other has too.
func named(object, other jsonval.Value) jsonval.Value {
	others := maps.Collect(jsonval.Members(other))
	return jsonval.Where(object, func(name string, _ jsonval.Value) bool { return others[name] != nil })
}
