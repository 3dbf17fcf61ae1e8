package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

// guards looks for a consequence that can come about with no tap.
func (r reviewer) guards() {
	if r.Confirm != nil {
		return
	}
	switch {
	case r.Risk == manifest.Read && r.effect > reading:
		r.report(Error, Unguarded, "/risk", "%s is a read, which runs with no card, but its name says that it %s: make it a write, or destructive", r.ID, r.effect)
	case r.Risk == manifest.Write && r.Undo != nil && r.effect >= sending && r.ConfirmIf == nil:
		r.report(Error, RunsAtOnce, "/undo", "%s has an undo, so it runs with no card, but its name says that it %s: add confirm", r.ID, r.effect)
	case r.Risk == manifest.Write && r.Undo != nil && r.effect >= sending:
		r.report(Warning, RunsAtOnce, "/confirmIf", "%s runs with no card unless confirmIf matches, and its name says that it %s", r.ID, r.effect)
	}
}

// inverse looks for an Undo that would fail, or would take back the wrong thing.
func (r reviewer) inverse() {
	if r.Undo == nil || r.app.Action(r.Undo.Action) == nil { // its name may be an unset variable
		return
	}
	inverse := r.app.Action(r.Undo.Action)
	given, taken := arguments.Outline(r.Action), arguments.Outline(inverse)
	if inverse.Risk == manifest.Read {
		r.report(Error, InverseFit, "/undo/action", "%s is a read, so it cannot take %s back", inverse.ID, r.ID)
	}
	for _, name := range taken.Required {
		if _, ok := r.Undo.Args[name]; !ok {
			r.report(Error, InverseFit, "/undo/args", "%s requires %s, which is not given here", inverse.ID, phrase.Quote(name))
		}
	}
	usesResult := false
	for _, name := range slices.Sorted(maps.Keys(r.Undo.Args)) {
		at := phrase.Pointer("undo", "args", name)
		from, path := r.Undo.Source(name)
		usesResult = usesResult || from == manifest.FromResult || from == manifest.FromBefore
		switch {
		case !taken.Allows(name):
			r.report(Error, InverseFit, at, "%s has no argument %s%s", inverse.ID, phrase.Quote(name), phrase.DidYouMean(name, taken.Names))
		case from != manifest.FromArgs || len(path) == 0:
		case !given.Allows(path[0]):
			r.report(Error, InverseFit, at, "%s has no argument %s, so it could never be undone%s", r.ID, phrase.Quote(path[0]), phrase.DidYouMean(path[0], given.Names))
		case len(path) == 1 && clash(given.Property(path[0]), taken.Property(name)):
			r.report(Error, InverseFit, at, "%s takes %s as %s, but %s is %s", inverse.ID, phrase.Quote(name),
				phrase.Or(taken.Property(name).Types), jsonval.Text(r.Undo.Args[name]), phrase.Or(given.Property(path[0]).Types))
		case given.Closed && !slices.Contains(given.Required, path[0]):
			r.report(Warning, InverseFit, at, "%s is optional, and a call without it gets a card and no Undo", phrase.Quote(path[0]))
		}
	}
	if inverse.Risk == manifest.Destructive && !usesResult {
		r.report(Error, InverseDestructive, "/undo/args",
			"%s is destructive and takes nothing from the result, so Undo may destroy what was there before %s: give it an id from /result", inverse.ID, r.ID)
	}
}

// preview looks for arguments that the action's preview or before would refuse or lack.
func (r reviewer) preview() {
	for _, named := range [][2]string{{"/preview", r.Preview}, {"/before", r.Before}} {
		at, read := named[0], r.app.Action(named[1])
		if read == nil {
			continue
		}
		given, taken := arguments.Outline(r.Action), arguments.Outline(read)
		for _, name := range given.Names {
			if clash(given.Property(name), taken.Property(name)) {
				r.report(Error, PreviewFit, at, "%s is given this action's %s, but takes another type", read.ID, phrase.Quote(name))
			}
		}
		for _, name := range taken.Required {
			if !slices.Contains(given.Required, name) {
				r.report(Error, PreviewFit, at, "%s requires %s, which this action does not", read.ID, phrase.Quote(name))
			}
		}
	}
}

// clash reports whether no value could be of both properties' types.
func clash(a, b *schema.Property) bool {
	if a == nil || b == nil || len(a.Types) == 0 || len(b.Types) == 0 {
		return false
	}
	broad := func(name string) string { return strings.Replace(name, "integer", "number", 1) }
	return !slices.ContainsFunc(a.Types, func(x string) bool {
		return slices.ContainsFunc(b.Types, func(y string) bool { return broad(x) == broad(y) })
	})
}
