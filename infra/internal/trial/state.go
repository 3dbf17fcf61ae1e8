package trial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

const maxListedDifferences = 20

// stamp matches a pointer to what an app moves on at every write, and no undo can put back.
var stamp = regexp.MustCompile(`(?i)/((last_?|date_?)?(updated?|modified|edited)(_?(at|on|time|date))?|etag|revision)$`)

// stateRead is the named read, or the action's before, or the GET of the address that it writes to.
func stateRead(app *manifest.App, action *manifest.Action, named string) (*manifest.Action, error) {
	if action.Undo == nil {
		return nil, nil
	}
	if id := cmp.Or(named, action.Before); id != "" {
		read, err := find(app, id)
		if err == nil && read.Risk != manifest.Read {
			return nil, fmt.Errorf("%s cannot show the state, because it is not a read", id)
		}
		return read, err
	}
	path := func(a *manifest.Action) string {
		path, _, _ := strings.Cut(a.HTTP.URL, "?")
		return path
	}
	for _, read := range app.Actions {
		if read.Risk == manifest.Read && read.HTTP != nil && action.HTTP != nil && read.HTTP.Method == "GET" && path(read) == path(action) {
			return read, nil
		}
	}
	return nil, nil
}

// state reads it, and is nil if the read fails. That the thing is not there is a state too, as before a create.
func (t *trial) state(ctx context.Context, heading string) (jsonval.Value, error) {
	if t.read == nil {
		return nil, nil
	}
	t.report.heading(heading + ": " + t.read.ID)
	args := arguments.ListedBy(t.read, t.Args)
	if t.read.ID != t.action.Before { // a list's filter may share its name with a field of the new entry
		for name := range jsonval.Members(args) {
			if !slices.Contains(arguments.Outline(t.read).Required, name) {
				args = jsonval.With(args, name, nil)
			}
		}
	}
	switch read, err := t.invoke(ctx, t.read, args); {
	case err != nil:
		return nil, fmt.Errorf("reading the state with %s: %w", t.read.ID, err)
	case read.State != agent.Done:
		status := t.report.lastStatus.Swap(0)
		toolRefused := t.App.MCP != nil && t.read.HTTP == nil && read.ErrorCode == "refused" && status == http.StatusOK
		if status == http.StatusNotFound || status == http.StatusGone || toolRefused {
			return jsonval.Of(cmp.Or(read.Error, string(read.State))), nil
		}
		return nil, nil
	case t.App.MCP != nil && manifest.Structured(jsonval.Value(read.Result)) != nil:
		return manifest.Structured(jsonval.Value(read.Result)), nil
	default:
		return jsonval.Value(read.Result), nil
	}
}

// judge claims that the state came back only if the read had shown it to change.
func (t *trial) judge(before, changed, after jsonval.Value) error {
	if t.read == nil {
		t.report.heading("The undo ran. Whether the state came back is not known: name a read that shows it, with --read.")
		return nil
	}
	if before == nil || changed == nil || after == nil {
		t.report.heading("The undo ran. Whether the state came back is not known, because " + t.read.ID + " failed.")
		return nil
	}
	made, _ := compare(before, changed)
	left, stamps := compare(before, after)
	if len(made) > 0 {
		t.list("The action changed", made)
	}
	switch {
	case len(left) > 0:
		t.list("Still different after the undo", left)
		return errors.New("the state did not come back")
	case len(made) == 0:
		t.report.heading("The undo ran. Whether the state came back is not known, because " + t.read.ID + " showed no change: name another with --read.")
	case len(stamps) > 0:
		t.list("The state came back, but for the app's stamps of its last change", stamps)
	default:
		t.report.heading("The state came back.")
	}
	return nil
}

func (t *trial) list(heading string, differences []string) {
	t.report.heading(heading + ":")
	for _, difference := range differences[:min(len(differences), maxListedDifferences)] {
		t.report.line("%s", difference)
	}
	if more := len(differences) - maxListedDifferences; more > 0 {
		t.report.line("and %d more", more)
	}
}

// compare describes each place at which two values differ.
func compare(was, is jsonval.Value) (differences, stamps []string) {
	var walk func(at jsontext.Pointer, was, is jsonval.Value)
	walk = func(at jsontext.Pointer, was, is jsonval.Value) {
		old, now := maps.Collect(jsonval.Members(was)), maps.Collect(jsonval.Members(is))
		switch kind := was.Kind(); {
		case kind == '[' && is.Kind() == kind && len(old) != len(now):
			differences = append(differences, fmt.Sprintf("%s: a list of %d → a list of %d", cmp.Or(at, "/"), len(old), len(now)))
		case (kind == '{' || kind == '[') && is.Kind() == kind:
			both := maps.Clone(old)
			maps.Copy(both, now)
			for _, name := range slices.Sorted(maps.Keys(both)) {
				walk(at.AppendToken(name), old[name], now[name])
			}
		case bytes.Equal(was, is):
		case stamp.MatchString(string(at)):
			stamps = append(stamps, describe(at, was, is))
		default:
			differences = append(differences, describe(at, was, is))
		}
	}
	walk("", was, is)
	return differences, stamps
}

func describe(at jsontext.Pointer, was, is jsonval.Value) string {
	shown := func(value jsonval.Value) string { return cmp.Or(manifest.Plain(string(value), 200), "nothing") }
	return fmt.Sprintf("%s: %s → %s", cmp.Or(at, "/"), shown(was), shown(is))
}
