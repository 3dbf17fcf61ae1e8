package invocation

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// UndoCheck is how an undo finds out whether what it would replace is still what the
// write left. It does not depend on the write's manifest, which may change. Its JSON is stored.
type UndoCheck struct {
	Read   string        `json:"read"`   // the action that was the write's before
	Target string        `json:"target"` // of Read
	Args   jsonval.Value `json:"args"`   // for Read
	// Pointers lead into its result, to the values that the undo restores.
	Pointers manifest.Undo `json:"pointers"`
	// Left and Old are digests of those values, after the write and before it.
	Left string `json:"left"`
	Old  string `json:"old"`
}

// DigestOf is the same for two spellings of one value.
func DigestOf(values jsonval.Value) string { return store.Digest(string(jsonval.Canonical(values))) }
