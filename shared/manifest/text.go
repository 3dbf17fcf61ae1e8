package manifest

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// maxMarks is more accents than any script puts on a letter, and too few to
// draw over the next line.
const maxMarks = 6

// Plain makes untrusted text fit to stand in a sentence that someone approves
// by: one line of at most limit characters, with nothing that reverses, hides or
// pushes away the words around it. Text with nothing visible becomes empty.
func Plain(text string, limit int) string {
	var out strings.Builder
	written, marks, gap, visible := 0, 0, false, false
	for _, r := range text {
		if written > limit {
			break
		}
		switch {
		case r > ' ' && r < unicode.MaxASCII:
			marks, visible = 0, true
		case unicode.IsSpace(r) || unicode.IsControl(r) || isBlank(r):
			gap = written > 0
			continue
		case r == '\u200c' || r == '\u200d' || unicode.In(r, unicode.Mn, unicode.Me): // Persian and emoji need the joiners
			if marks++; marks > maxMarks {
				continue
			}
		case unicode.Is(unicode.Cf, r): // direction overrides, and the invisible
			continue
		default:
			marks, visible = 0, visible || !unicode.In(r, unicode.Co, unicode.Other_Default_Ignorable_Code_Point)
		}
		if gap {
			out.WriteByte(' ')
			written, gap = written+1, false
		}
		out.WriteRune(r)
		written++
	}
	if !visible {
		return ""
	}
	return shorten(out.String(), limit)
}

// shorten never cuts inside a number, whose first digits would read as a smaller one.
func shorten(raw string, limit int) string {
	clipped := text.Clip(raw, limit)
	if clipped == raw {
		return raw
	}
	kept := strings.TrimSuffix(clipped, "…")
	rest := strings.TrimLeftFunc(raw[len(kept):], func(r rune) bool { return inNumber(r) && !unicode.IsDigit(r) })
	before := strings.TrimRightFunc(kept, inNumber)
	if next, _ := utf8.DecodeRuneInString(rest); unicode.IsDigit(next) {
		if start := strings.IndexFunc(kept[len(before):], unicode.IsDigit); start >= 0 {
			kept = kept[:len(before)+start]
		}
	}
	return kept + "…"
}

func inNumber(r rune) bool { return unicode.IsDigit(r) || strings.ContainsRune(".,'’eE+-", r) }

// isBlank reports whether r is drawn as a space though Unicode calls it a
// letter or a symbol: the Hangul fillers, the empty Braille cell and the null notehead.
func isBlank(r rune) bool {
	return r == '\u115f' || r == '\u1160' || r == '\u3164' || r == '\uffa0' || r == '\u2800' || r == '\U0001d159'
}

// slotValue is what fills a slot of wording.
type slotValue struct {
	text     string
	isFigure bool // a number, an amount or a date, which is never cut
}

// fit fills a template to at most limit characters. It shortens the longest texts,
// never a number or the author's words, so that a long note cannot push the amount
// or the recipient off the end. whole is false if that is not enough.
func fit(template string, value func(name string) slotValue, limit int) (text string, whole bool) {
	parts := slot.Parse(template)
	shortened := make([]bool, len(parts))
	room := limit
	var lengths []int
	for i, part := range parts {
		if part.Slot {
			filled := value(part.Text)
			parts[i].Text, shortened[i] = filled.text, !filled.isFigure
		}
		if length := utf8.RuneCountInString(parts[i].Text); shortened[i] {
			lengths = append(lengths, length)
		} else {
			room -= length
		}
	}
	slices.Sort(lengths)
	longest := limit
	for i, length := range lengths {
		if share := room / (len(lengths) - i); length > share {
			longest = max(share, 1)
			break
		}
		room -= length
	}
	var out strings.Builder
	for i, part := range parts {
		switch {
		case shortened[i]:
			out.WriteString(shorten(part.Text, longest))
		case !part.Slot && strings.HasSuffix(out.String(), " "): // the slot before was empty
			out.WriteString(strings.TrimPrefix(part.Text, " "))
		default:
			out.WriteString(part.Text)
		}
	}
	text = strings.TrimSpace(out.String())
	return shorten(text, limit), utf8.RuneCountInString(text) <= limit
}
