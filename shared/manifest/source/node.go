package source

import (
	"slices"
	"strconv"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

// The limits on a manifest's shape. An alias counts as the value that it names. The
// size is doubled so that a block can be defined under an x- key and then used.
const (
	maxDepth         = 64
	maxKeyBytes      = 256
	maxExpandedBytes = 2 * manifest.MaxBytes
)

type kind int

const (
	empty kind = iota // a YAML key with nothing after it
	null
	boolean
	number
	stringKind
	list
	object
)

func (k kind) String() string {
	return [...]string{"nothing", "null", "true or false", "a number", "text", "a list", "an object"}[k]
}

// A node is a value of the file, whether that was JSON or YAML. YAML aliases
// share their nodes.
type node struct {
	kind    kind
	text    string // a scalar, as written
	bare    bool   // a YAML scalar with no quotes, which is text where text is wanted
	members []member
	line    int

	sizeBytes, depth int // of what it holds
}

// A member is a key of an object with its value, or an element of a list, named by its index.
type member struct {
	name  string
	line  int
	value *node
}

func (n *node) member(name string) *member {
	if n.kind == list {
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(n.members) {
			return &n.members[i]
		}
		return nil
	}
	if i := slices.IndexFunc(n.members, func(m member) bool { return m.name == name }); i >= 0 {
		return &n.members[i]
	}
	return nil
}

// add appends a member, unless that would pass a limit.
func (n *node) add(m member) *Fault {
	if len(m.name) > maxKeyBytes {
		return faultAt(m.line, "the key %s is longer than %d bytes", phrase.Quote(m.name), maxKeyBytes)
	}
	n.sizeBytes += len(m.name) + len(m.value.text) + m.value.sizeBytes + 2
	n.depth = max(n.depth, m.value.depth+1)
	if n.kind == list {
		m.name = strconv.Itoa(len(n.members))
	}
	n.members = append(n.members, m)
	switch {
	case n.depth > maxDepth:
		return tooDeep(m.line)
	case n.sizeBytes > maxExpandedBytes:
		return faultAt(m.line, "with its aliases filled in, the manifest is larger than the limit of %d KB", manifest.MaxBytes>>10)
	default:
		return nil
	}
}

func tooDeep(line int) *Fault { return faultAt(line, "is nested more than %d levels deep", maxDepth) }
