package invocation

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// Asks is the ask-or-run table: it reports whether the action waits for a tap.
// The first row that fits decides, and the rows that ask come first, so nothing
// in a proposal can loosen them. undoWillWork is asked last, if at all.
func (p Proposal) Asks(action *manifest.Action, alwaysAsks bool, args jsonval.Value, undoWillWork func() bool) bool {
	switch {
	case alwaysAsks || action.Asks(args):
		return true
	case action.Risk == manifest.Read:
		return p.Files != ""
	case action.Risk == manifest.Write && p.OffersUndo(action):
		return !p.DrawsLine || !undoWillWork()
	default:
		return true
	}
}

// OffersUndo reports whether the action has an inverse that the model was offered.
func (p Proposal) OffersUndo(action *manifest.Action) bool {
	return action.Undo != nil && action.Undo.Action == p.Inverse
}
