package logline

import (
	"fmt"
	"slices"
	"strings"
)

// A line must stay far below CloudWatch's limit on one event, past which its
// metrics would be lost too. One fault has room for a panic's stack.
const (
	maxFaults     = 10
	maxFaultBytes = 8 << 10
)

// faults keeps the first errors of a line, since later ones tend to follow from them.
type faults struct {
	texts   []string
	leftOut int
}

func (f *faults) add(text string) {
	if len(text) > maxFaultBytes {
		text = strings.ToValidUTF8(text[:maxFaultBytes], "") + "…"
	}
	switch {
	case slices.Contains(f.texts, text):
	case len(f.texts) < maxFaults:
		f.texts = append(f.texts, text)
	default:
		f.leftOut++
	}
}

// String gives each on a line of its own, as errors.Join does.
func (f *faults) String() string {
	text := strings.Join(f.texts, "\n")
	if f.leftOut > 0 {
		text += fmt.Sprintf("\nand %d more", f.leftOut)
	}
	return text
}
