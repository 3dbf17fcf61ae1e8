package source

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

// The checks of the other actions that an action names: its inverse, its preview and its before.

// other finds the action that a key names.
func (l *loader) other(at place, id string, e entry) *manifest.Action {
	other := e.app.Action(id)
	switch {
	case !l.require(at, id):
	case other == e.Action && (e.Undo == nil || e.Undo.Action != id || e.Preview == id || e.Before == id):
		l.fault(at, "must be another action, not this one")
	case other == nil:
		ids := make([]string, len(e.app.Actions))
		for i, action := range e.app.Actions {
			ids[i] = action.ID
		}
		l.fault(at, "this app has no action %s%s", phrase.Quote(id), phrase.DidYouMean(id, ids))
	default:
		return other
	}
	return nil
}

func (l *loader) checkUndo(e entry) {
	at := e.at.in("undo")
	if inverse := l.other(at.in("action"), e.Undo.Action, e); inverse != nil && e.Client() && !inverse.Client() {
		l.fault(at.in("action"), "%s must have runs: client too, or a result that the user's SDK made up would steer a call from the server", phrase.Quote(inverse.ID))
	}
	if e.Undo.Args == nil {
		l.fault(at.in("args"), `"args" is required: write {} if the inverse takes none`)
	}
	for _, argument := range sortedKeys(e.Undo.Args) {
		switch from, _ := e.Undo.Source(argument); {
		case from == "":
			l.fault(at.in("args", argument), "must be a JSON Pointer into /args, /result or /before, such as /result/id, or a constant, such as {value: false}")
		case from == manifest.FromBefore && e.Before == "":
			l.fault(at.in("args", argument), "points into /before, so the action needs a before: the read that gives the old values")
		}
	}
	if e.Undo.Action == e.ID && len(e.Undo.From(manifest.FromArgs)) == len(e.Undo.Args) && !slices.ContainsFunc(sortedKeys(e.Undo.Args), func(argument string) bool {
		_, path := e.Undo.Source(argument)
		return !slices.Equal(path, []string{argument})
	}) {
		l.fault(at.in("action"), "must be another action, unless it is given other arguments, such as the old values in /before")
	}
}

func (l *loader) checkBefore(e entry) {
	switch at := e.at.in("before"); {
	case e.Undo == nil || len(e.Undo.From(manifest.FromBefore)) == 0:
		l.fault(at, "has no use: point one of undo's args into it, as in title: /before/title")
	case e.Client() || e.app.Action(e.Undo.Action) != nil && e.app.Action(e.Undo.Action).Client():
		l.fault(at, "cannot go with runs: client, on the action or on its inverse")
	default:
		l.checkRead(e, "before", e.Before)
		read := e.app.Action(e.Before)
		if i := slices.IndexFunc(e.Editable, func(name string) bool { return read != nil && arguments.Outline(read).Property(name) != nil }); i >= 0 {
			l.fault(e.at.in("editable"), "%s says what %s reads, so an edit would leave the card's old values stale", phrase.Quote(e.Editable[i]), read.ID)
		}
	}
}

// checkRead holds a preview or a before to what may run with no card, inside the request
// that opens one.
func (l *loader) checkRead(e entry, key, id string) {
	at := e.at.in(key)
	read := l.other(at, id, e)
	if read == nil {
		return
	}
	refuse := func(why string, args ...any) {
		l.fault(at, "%s cannot be a "+key+": "+why, append([]any{phrase.Quote(read.ID)}, args...)...)
	}
	switch {
	case read.Risk != manifest.Read:
		refuse("it runs before the user approves, so it must have risk: read")
	case read.Client():
		refuse("it must run on the server")
	case read.Timeout() > manifest.MaxInRequest:
		refuse("its timeoutSeconds must be at most %d, to fit inside a request", int(manifest.MaxInRequest.Seconds()))
	case key == "preview" && e.app.NeedsWorker(read):
		refuse("it must fit inside a request, so mcp.protocol must be %s or later", manifest.StatelessMCP)
	case read.Confirm != nil || read.ConfirmIf != nil || arguments.Outline(read).TakesFiles:
		refuse("it has confirm, confirmIf or a file argument, so it needs a card of its own")
	case read.Preview != "":
		refuse("it has a preview of its own")
	case read.Account != "" && read.Account != e.Account:
		refuse("it needs an account that this action does not")
	}
}
