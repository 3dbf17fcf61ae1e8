// Package markdown makes an app's Markdown safe to show. What comes out loads
// nothing by itself: images are links, HTML is text, and links lead only to
// http, https and mailto addresses.
package markdown

import (
	"strings"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text"
)

const (
	// maxSourceBytes bounds the parser's time, which is quadratic at its worst.
	maxSourceBytes = 16 << 10
	// maxOutputBytes bounds each of the two forms that Clean returns.
	maxOutputBytes = 64 << 10
)

// Clean returns CommonMark source as safe Markdown, and as a JSON array of nodes
// for clients that have no parser. Harmless Markdown is returned as it came.
// Source past the limits is cut, and ends in an ellipsis.
func Clean(source string) (safe string, nodes jsonval.Value) {
	for limit := maxSourceBytes; ; limit /= 2 {
		safe = tidy(source, limit)
		tree, altered := parse(safe)
		if altered || !harmless(safe) {
			safe = write(tree)
		}
		nodes = jsonval.Of(wireNodes(tree))
		if len(safe) <= maxOutputBytes && len(nodes) <= maxOutputBytes {
			return safe, nodes
		}
	}
}

// tidy cuts source to size, and drops what parsers disagree about or a reader
// cannot see: carriage returns, control characters and a byte order mark.
func tidy(source string, limitBytes int) string {
	ellipsis := ""
	if len(source) > limitBytes {
		source, ellipsis = text.ClipBytes(source, limitBytes), "…"
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r == '\ufeff' || unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(source, "\r\n", "\n")) + ellipsis
}

// harmless reports whether source has nothing that could open an image, a tag or
// an unsafe link. It looks at the text and not the tree, because dialects differ
// over what is code: a table's bar ends a code span in some.
func harmless(source string) bool {
	for i := range len(source) {
		rest := source[i:]
		switch {
		case strings.HasPrefix(rest, "!["):
			return false
		case strings.HasPrefix(rest, "]("):
			if !hasSafeScheme(strings.TrimLeft(rest[2:], " <")) {
				return false
			}
		case rest[0] == '<' && len(rest) > 1 && !strings.ContainsRune(" \n\t=-0123456789", rune(rest[1])):
			end := strings.IndexAny(rest[1:], "<> \n\t") + 1
			if rest[end] != '>' || !hasSafeScheme(rest[1:]) {
				return false
			}
		}
	}
	return true
}
