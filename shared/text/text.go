// Package text holds the rules for strings that many packages share.
package text

import (
	"strings"
	"time"
)

// Clip returns at most limit characters of the text, the last an ellipsis if any
// were cut.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count, last := 0, 0
	for offset := range text {
		if count == limit {
			return text[:last] + "…"
		}
		count, last = count+1, offset
	}
	return text
}

// ClipBytes returns at most limit bytes of the text, as valid UTF-8. It adds no ellipsis.
func ClipBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// IsURLSafe reports whether the text holds only ASCII letters, digits, "_" and "-": the
// alphabet of ids, names and keys.
func IsURLSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
}

// Timestamp is the one spelling of a time on the wire: UTC, to the millisecond.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
