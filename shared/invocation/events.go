package invocation

import "strings"

// Events is what a move announces, a letter for each event. It is stored by the
// move itself, so the table's stream needs no old image to tell what changed.
type Events string

// The events that a move can announce.
const (
	Moved      Events = "m" // every move
	CardOpened Events = "o"
	CardClosed Events = "c"
	Finished   Events = "f" // the run has ended, in any way
	Undone     Events = "u"
	// Awaited means that the invoke request is still open, and its reply will tell
	// the agent, so a webhook need not wake it.
	Awaited Events = "a"
)

// Has reports whether the event is announced.
func (e Events) Has(event Events) bool { return strings.Contains(string(e), string(event)) }

func (e Events) without(event Events) Events {
	return Events(strings.ReplaceAll(string(e), string(event), ""))
}
