package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// gone stands for the values of something that does not exist.
const gone = "gone"

// afterRun returns the old values that the inverse is to restore, and the check that must
// come first. fresh is what checkRun returned. An Invalid error makes the action ask in future.
func (e *edits) afterRun(ctx context.Context, inv *records.Handle, t target, args jsonval.Value, done call.Outcome, fresh jsonval.Value) (jsonval.Value, invocation.UndoCheck, error) {
	undo, read := t.action.Undo, t.sibling(t.action.Before)
	check := invocation.UndoCheck{Read: read.action.ID, Target: t.app.Target(read.action), Args: argsAfterRun(undo, read.action, args, done.Result)}
	old, err := inv.Values.Load(ctx, inv.OldValues)
	switch {
	case err != nil:
	case old == nil:
		err = refuse(invocation.Invalid, "its old values could not be read")
	case done.Accepted:
		err = refuse(invocation.Invalid, "the app has not finished it, so what it leaves is not known")
	case inv.Card.Kind().Question() && inv.Round == "":
		err = refuse(invocation.Changed, "its old values were read before its question, and may have changed meanwhile")
	}
	if err != nil {
		return nil, check, err
	}
	left, inResult, err := e.left(ctx, inv, t, check.Args, old, done.Result)
	if err != nil {
		return nil, check, err
	}
	cleared := clearedBy(args, fresh, left)
	restore, whole := t.action.ToRestore(args, old)
	if fresh != nil && len(cleared) > 0 {
		// Only the write's own result shows that it, and no later change, cleared them.
		withCleared, _ := t.action.ToRestore(args, fresh, cleared...)
		restore, whole = withCleared, whole && (inResult || jsonval.Same(withCleared, restore))
	}
	check.Pointers, check.Old, check.Left = undo.Only(restore), invocation.DigestOf(restore), gone
	if left != nil {
		check.Left = invocation.DigestOf(named(left, restore))
	}
	switch given := named(args, restore); {
	case !whole:
		return nil, check, refuse(invocation.Invalid, "not all that it changed has an old value to restore")
	case check.Left == check.Old && !jsonval.Same(given, named(restore, given)):
		return nil, check, refuse(invocation.Invalid, "the app does not show the change, so what it leaves is not known")
	}
	return restore, check, nil
}

// left returns the values that the write left, or nil if it deleted the thing. Its own result is
// best, since nobody can come between the two. But that may lack the values or give the old
// ones, and says nothing of whether the read still finds the thing.
func (e *edits) left(ctx context.Context, inv *records.Handle, t target, readArgs, old, result jsonval.Value) (left jsonval.Value, inResult bool, err error) {
	undo := t.action.Undo
	left = undo.OldValues(result)
	inResult = jsonval.Same(named(old, left), old) && !jsonval.Same(left, old)
	notPassedOn := jsonval.Where(readArgs, func(name string, _ jsonval.Value) bool { return undo.Args[name] == nil })
	switch {
	case inResult && len(jsonval.Elements(notPassedOn)) == 0:
		return left, true, nil
	case !inResult && (inv.Run.State == invocation.Unknown || !inv.Run.UnknownAt.IsZero()): // a read now could take a later change for the write's
		return nil, false, refuse(invocation.NoAnswer, "what it left is not known")
	}
	outcome, err := e.read(ctx, inv, t.sibling(t.action.Before), readArgs, t.action.Timeout())
	switch {
	case outcome.Gone && t.action.HTTP != nil && t.action.HTTP.Method == "DELETE":
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case inResult:
		return left, true, nil
	}
	return undo.OldValues(outcome.Result), false, nil
}

// clearedBy names the values that the write was not given, and that are now empty. Some APIs
// take an argument that is left out for a blank one.
func clearedBy(args, old, left jsonval.Value) (names []string) {
	given, now := maps.Collect(jsonval.Members(args)), maps.Collect(jsonval.Members(left))
	for name, value := range jsonval.Members(old) {
		if given[name] == nil && slices.Contains([]string{`""`, "null", "false", "0", "[]", "{}"}, string(now[name])) && !jsonval.Same(value, now[name]) {
			names = append(names, name)
		}
	}
	return names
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
	check, read, err := loadCheck(ctx, inv, inverse)
	if err != nil {
		return "", err
	}
	outcome, err := e.read(ctx, inv, read, check.Args, inv.Undo.Route.Timeout)
	is := invocation.DigestOf(check.Pointers.OldValues(outcome.Result))
	if outcome.Gone {
		is = gone
	} else if err != nil {
		return "", err
	}
	// After a try that may have landed, finding the old values is no sign of anyone else.
	if is != check.Left && (!inv.Sent() || is != check.Old) {
		return "", refuse(invocation.Overtaken, "what it would restore has been changed since")
	}
	if !sameResource(read.action.HTTP, inverse.action.HTTP) {
		return "", nil
	}
	return outcome.ETag, nil
}

// notRestored reports whether the app, having taken the inverse, still shows other values than
// the old ones. APIs ignore what they cannot set, such as an empty text, and answer 200.
func (e *edits) notRestored(ctx context.Context, inv *records.Handle, inverse target, done call.Outcome) bool {
	check, read, err := loadCheck(ctx, inv, inverse)
	if err != nil || done.Accepted || check.Left == gone || invocation.DigestOf(check.Pointers.OldValues(done.Result)) == check.Old {
		return false
	}
	outcome, err := e.read(ctx, inv, read, check.Args, extrasTimeout)
	return err == nil && invocation.DigestOf(check.Pointers.OldValues(outcome.Result)) != check.Old
}

func loadCheck(ctx context.Context, inv *records.Handle, inverse target) (check invocation.UndoCheck, read target, err error) {
	stored, err := inv.Values.Load(ctx, inv.UndoCheck)
	if err == nil {
		err = json.Unmarshal(stored, &check)
	}
	if err != nil {
		return check, read, fmt.Errorf("loading an undo's check: %w", err)
	}
	if read = inverse.sibling(check.Read); read.action == nil || !read.app.HasTarget(read.action, check.Target) {
		err = refuse(invocation.Changed, "where or how %s is sent has changed since", check.Read)
	}
	return check, read, err
}

// sameResource reports whether a read's ETag speaks of what a write changes.
func sameResource(read, write *manifest.HTTP) bool {
	if read == nil || write == nil {
		return false
	}
	path, _, _ := strings.Cut(write.URL, "?")
	return read.URL == write.URL || read.URL == path
}
