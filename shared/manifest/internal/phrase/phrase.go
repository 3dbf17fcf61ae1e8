// Package phrase has the pieces that messages about manifests and arguments
// are made of. Each is short, however long its input.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/text"
)

const (
	maxNameRunes = 64
	maxListed    = 12
)

// Quote shows a name so that a space or an invisible character in it stands out.
func Quote(name string) string { return strconv.Quote(text.Clip(name, maxNameRunes)) }

// Or lists choices as "a, b or c".
func Or(choices []string) string {
	switch n := len(choices); {
	case n <= 1:
		return strings.Join(choices, "")
	case n > maxListed:
		return fmt.Sprintf("%s or %d more", strings.Join(choices[:maxListed-1], ", "), n-maxListed+1)
	default:
		return strings.Join(choices[:n-1], ", ") + " or " + choices[n-1]
	}
}

// DidYouMean returns an ending for a message about an unknown name, or "" if no
// known name is close.
func DidYouMean(name string, known []string) string {
	if closest := Closest(name, known); closest != "" {
		return "; did you mean " + Quote(closest) + "?"
	}
	return ""
}

// Closest returns the known name of which name is most likely a misspelling,
// or "". Case, "_" and "-" make no difference.
func Closest(name string, known []string) string {
	if len(name) > maxNameRunes {
		return ""
	}
	name = fold(name)
	closest, least := "", min(len(name)/4+1, 3)+1
	for _, candidate := range known {
		if len(candidate) > maxNameRunes {
			continue
		}
		folded := fold(candidate)
		slips := least
		if max(len(name)-len(folded), len(folded)-len(name)) < least {
			slips = distance(name, folded)
		}
		if len(name) >= 4 && strings.HasPrefix(folded, name) { // timeout, for timeoutSeconds
			slips = min(slips, 2)
		}
		if slips < least && slips < len(name) {
			closest, least = candidate, slips
		}
	}
	return closest
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// distance counts the insertions, deletions, changes and swaps from a to b.
func distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, old, row = old, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := old[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// Pointer joins names into a JSON Pointer.
func Pointer(names ...string) string {
	var pointer strings.Builder
	for _, name := range names {
		pointer.WriteByte('/')
		pointer.WriteString(strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1"))
	}
	return pointer.String()
}
