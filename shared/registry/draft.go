package registry

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// Draft is an app while it is being changed.
type Draft struct {
	// Manifest is as applied, and nil for a new app. Replace it, and the
	// console's actions, rather than changing them.
	Manifest *manifest.App
	Console  []*manifest.Action
	settings settings
}

// Merged returns the manifest with the console's actions after its own.
func (d *Draft) Merged() *manifest.App {
	return withActions(d.Manifest, slices.Concat(d.Manifest.Actions, d.Console))
}

func withActions(app *manifest.App, actions []*manifest.Action) *manifest.App {
	copied := *app
	copied.Actions = actions
	return &copied
}

// Draft returns the app's parts.
func (a *App) Draft() *Draft {
	draft := &Draft{settings: settings{Instance: a.Instance()}}
	var applied []*manifest.Action
	for _, action := range a.Actions {
		if a.FromConsole(action.ID) {
			draft.Console = append(draft.Console, action)
		} else {
			applied = append(applied, action)
		}
	}
	draft.Manifest = withActions(a.App, applied)
	return draft
}

// apply makes the change, and returns the manifest to store.
func (d *Draft) apply(id string, change func(*Draft) error) (string, error) {
	if err := change(d); err != nil {
		return "", err
	}
	if d.Manifest == nil {
		return "", noApp(id)
	}
	if err := d.CheckLinks(); err != nil {
		return "", err
	}
	d.settings.Console = nil
	for _, action := range d.Console {
		d.settings.Console = append(d.settings.Console, action.ID)
	}
	text := string(d.Merged().Encode())
	if len(text) > manifest.MaxBytes {
		return "", problem.New(problem.TooLarge, "as JSON, with any console actions, the manifest of %s is over %d KB", id, manifest.MaxBytes>>10)
	}
	d.settings.Digest = store.Digest(text)
	return text, nil
}

// CheckLinks refuses a manifest and console actions that do not fit together.
// Neither may take the other's id, which would let it loosen what the other
// had set, nor take away an action that the other names.
func (d *Draft) CheckLinks() error {
	var faults []problem.Field
	fault := func(pointer, format string, args ...any) {
		faults = append(faults, problem.Field{Pointer: pointer, Detail: fmt.Sprintf(format, args...)})
	}
	merged := d.Merged()
	for _, action := range d.Console {
		if applied := d.Manifest.Action(action.ID); applied != nil {
			fault(fmt.Sprintf("/actions/%d/id", slices.Index(d.Manifest.Actions, applied)),
				"%s is already an action made in the console: delete that one first, or choose another id", action.ID)
		}
		if action.Undo != nil && merged.Action(action.Undo.Action) == nil {
			fault("/actions", "the console action %s needs %s as its inverse", action.ID, action.Undo.Action)
		}
		for key, read := range map[string]string{"preview": action.Preview, "before": action.Before} {
			if read != "" && merged.Action(read) == nil {
				fault("/actions", "the console action %s needs %s as its %s", action.ID, read, key)
			}
		}
	}
	return problem.InFields(problem.InvalidManifest, "the manifest", faults)
}

const maxNamesRunes = 300

// describeChange names what differs, for the audit trail. It quotes no value,
// since one may have been filled from a secret variable.
func describeChange(before, after *manifest.App) string {
	if before == nil {
		return "new app"
	}
	var added, changed, removed, parts []string
	if !bytes.Equal(withActions(before, nil).Encode(), withActions(after, nil).Encode()) {
		changed = append(changed, "the app's own keys")
	}
	for _, action := range after.Actions {
		if old := before.Action(action.ID); old == nil {
			added = append(added, action.ID)
		} else if !bytes.Equal(jsonval.Of(old), jsonval.Of(action)) {
			changed = append(changed, action.ID)
		}
	}
	for _, old := range before.Actions {
		if after.Action(old.ID) == nil {
			removed = append(removed, old.ID)
		}
	}
	say := func(verb string, names []string) {
		if names != nil {
			parts = append(parts, verb+" "+text.Clip(strings.Join(names, ", "), maxNamesRunes))
		}
	}
	say("added", added)
	say("changed", changed)
	say("removed", removed)
	return strings.Join(parts, "; ")
}
