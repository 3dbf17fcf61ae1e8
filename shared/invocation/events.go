package invocation

import "strings"

// Events is what a move announces, a letter for each thing. It is stored by the
// move itself, so the table's stream needs no old image to tell what changed.
type Events string

// The things that a move can announce.
const (
	Moved      Events = "m" // every move
	CardOpened Events = "o"
	CardClosed Events = "c"
	Finished   Events = "f" // the run has ended, in any way
	Undone     Events = "u"
	// Awaited means that the invoke request is still open, and will carry the
	// events to the agent itself.
	Awaited Events = "a"
)

// Has reports whether the thing is announced.
func (n Events) Has(thing Events) bool { return strings.Contains(string(n), string(thing)) }

func (n Events) without(thing Events) Events {
	return Events(strings.ReplaceAll(string(n), string(thing), ""))
}
