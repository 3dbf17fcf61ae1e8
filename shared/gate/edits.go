package gate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// maxBeforeTime leaves a request time for the write that follows the read.
const maxBeforeTime = 6 * time.Second

// edits serves an action with a before. It reads the old values ahead of the write, notes
// what the write left, and keeps the write and its undo from replacing a later change.
type edits struct {
	reader *reader
}

// oldValues reads what the write would replace. It leaves out a value that holds one of
// the app's secrets, which may be neither shown nor stored.
func (e *edits) oldValues(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (jsonval.Value, error) {
	outcome, err := e.read(ctx, inv, t.sibling(t.action.Before), args, t.action.Timeout())
	if err != nil {
		return nil, err
	}
	old := t.action.Undo.OldValues(outcome.Result)
	if outcome.Unredacted != nil {
		old = sameIn(old, t.action.Undo.OldValues(outcome.Unredacted))
	}
	if len(old) > MaxArgsBytes {
		return nil, refuse(invocation.Invalid, "its old values are over the limit of 128 KB")
	}
	return old, nil
}

// read takes no more than half of the time of the step that it serves.
func (e *edits) read(ctx context.Context, inv *records.Handle, read target, args jsonval.Value, stepTimeout time.Duration) (call.Outcome, error) {
	return e.reader.read(ctx, inv, "before", read, args, min(read.action.Timeout(), stepTimeout/2, maxBeforeTime))
}

// checkRun returns the old values as they are just ahead of the write, or nil if that cannot
// be known. It refuses a write whose old values have changed since they were shown or stored.
func (e *edits) checkRun(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (jsonval.Value, error) {
	if inv.OldValues == "" || t.action.Before == "" || inv.Sent() { // a write that was sent may have changed them itself
		return nil, nil
	}
	stored, err := inv.Values.Load(ctx, inv.OldValues)
	if err != nil || inv.JustProposed() {
		return stored, err
	}
	old, err := e.oldValues(ctx, inv, t, args)
	if err != nil {
		return nil, err
	}
	was, _ := t.action.ToRestore(args, stored, nil)
	if is, _ := t.action.ToRestore(args, old, nil); invocation.DigestOf(is) != invocation.DigestOf(was) {
		return nil, refuse(invocation.Overtaken, "what it would replace has been changed since it was proposed")
	}
	return old, nil
}

// afterRun returns the old values that the inverse is to restore, and the check that must
// come first. fresh is what checkRun returned.
func (e *edits) afterRun(ctx context.Context, inv *records.Handle, t target, args, result, fresh jsonval.Value) (jsonval.Value, invocation.UndoCheck, error) {
	undo, read := t.action.Undo, t.sibling(t.action.Before)
	check := invocation.UndoCheck{Read: read.action.ID, Target: t.app.Target(read.action), Args: argsAfterRun(undo, read.action, args, result)}
	old, err := inv.Values.Load(ctx, inv.OldValues)
	if err == nil && old == nil {
		err = refuse(invocation.Invalid, "its old values could not be read")
	}
	if err != nil {
		return nil, check, err
	}
	// The write's own result is best, since nobody can come between the two. But it may
	// lack the values, or describe the thing as it was.
	left := undo.OldValues(result)
	if len(jsonval.Elements(left)) < len(jsonval.Elements(old)) || invocation.DigestOf(left) == invocation.DigestOf(old) {
		if inv.Run.State == invocation.Unknown || !inv.Run.UnknownAt.IsZero() { // a read now could take a later change for the write's
			return nil, check, refuse(invocation.NoAnswer, "what it left is not known")
		}
		outcome, err := e.read(ctx, inv, read, check.Args, t.action.Timeout())
		if err != nil {
			return nil, check, refuse(invocation.AppError, "what it left could not be read")
		}
		left = undo.OldValues(outcome.Result)
	}
	var changed func(string) bool
	if fresh != nil {
		same := sameIn(fresh, left)
		old, changed = fresh, func(name string) bool { return jsonval.Get(fresh, name) != nil && jsonval.Get(same, name) == nil }
	}
	restore, whole := t.action.ToRestore(args, old, changed)
	if !whole {
		return nil, check, refuse(invocation.Invalid, "not all that it changes has an old value to restore")
	}
	check.Pointers = undo.Only(restore)
	check.Old, check.Left = invocation.DigestOf(restore), invocation.DigestOf(named(left, restore))
	return restore, check, nil
}

// argsAfterRun are the read's arguments once the write is done. The inverse's come first,
// because a write such as a rename moves what it edits.
func argsAfterRun(undo *manifest.Undo, read *manifest.Action, args, result jsonval.Value) jsonval.Value {
	values := maps.Collect(jsonval.Members(args))
	known, _ := undo.Known(manifest.Sources{Args: args, Result: result})
	for _, member := range known {
		if from, _ := undo.Source(member.Name); from != manifest.FromValue {
			values[member.Name] = member.Value
		}
	}
	return arguments.ListedBy(read, jsonval.Of(values))
}

// checkUndo refuses an undo that would replace a later change. It returns the ETag with
// which the app can refuse one that comes after the check, if there is one.
func (e *edits) checkUndo(ctx context.Context, inv *records.Handle, inverse target) (etag string, err error) {
	stored, err := inv.Values.Load(ctx, inv.UndoCheck)
	if err != nil || stored == nil {
		return "", err
	}
	var check invocation.UndoCheck
	if err := json.Unmarshal(stored, &check); err != nil {
		return "", fmt.Errorf("decoding an undo's check: %w", err)
	}
	read := inverse.sibling(check.Read)
	if read.action == nil || !read.app.HasTarget(read.action, check.Target) {
		return "", refuse(invocation.Changed, "where or how %s is sent has changed since", check.Read)
	}
	outcome, err := e.read(ctx, inv, read, check.Args, inv.Undo.Route.Timeout)
	if err != nil {
		return "", err
	}
	// After a try that may have landed, finding the old values is no sign of anyone else.
	if is := invocation.DigestOf(check.Pointers.OldValues(outcome.Result)); is != check.Left && (!inv.Sent() || is != check.Old) {
		return "", refuse(invocation.Overtaken, "what it would restore has been changed since")
	}
	if !sameResource(read.action.HTTP, inverse.action.HTTP) {
		return "", nil
	}
	return outcome.ETag, nil
}

// sameResource reports whether a read's ETag speaks of what a write changes.
func sameResource(read, write *manifest.HTTP) bool {
	if read == nil || write == nil {
		return false
	}
	path, _, _ := strings.Cut(write.URL, "?")
	return read.URL == write.URL || read.URL == path
}

// sameIn returns the members of an object that the other has too, with the same value.
func sameIn(object, other jsonval.Value) jsonval.Value {
	others := maps.Collect(jsonval.Members(other))
	return membersWhere(object, func(name string, value jsonval.Value) bool {
		return others[name] != nil && bytes.Equal(jsonval.Canonical(value), jsonval.Canonical(others[name]))
	})
}

// named returns the members of an object whose names the other has too.
func named(object, other jsonval.Value) jsonval.Value {
	others := maps.Collect(jsonval.Members(other))
	return membersWhere(object, func(name string, _ jsonval.Value) bool { return others[name] != nil })
}

func membersWhere(object jsonval.Value, keep func(string, jsonval.Value) bool) jsonval.Value {
	var kept []jsonval.Member
	for name, value := range jsonval.Members(object) {
		if keep(name, value) {
			kept = append(kept, jsonval.Member{Name: name, Value: value})
		}
	}
	return jsonval.Object(kept...)
}
