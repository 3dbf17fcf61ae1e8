package grounding

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

const (
	arabicDecimal = '\u066b'
	keycapTen     = '\U0001f51f'
)

// normalize rewrites text so that what looks the same is the same: ASCII digits,
// one kind of space, hyphen and apostrophe, and nothing invisible. readsAsSpelled is
// false if the text may show a reader other numbers than those it spells.
func normalize(text string) (plain string, readsAsSpelled bool) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text, true
	}
	n := normalizer{out: make([]byte, 0, len(text)), readsAsSpelled: true}
	for i, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			n.write(r)
		case r == '\u202d' || r == '\u202e': // overrides turn 21 into 12
			n.readsAsSpelled = false
		case unicode.IsSpace(r):
			n.writeSpace(r)
		case unicode.IsControl(r):
			n.readsAsSpelled = false
			n.write('\n')
		case n.invisible(r):
			n.hiddenAt = len(n.out)
		case r == '²' && n.afterLength():
			n.out = append(n.out, "sq"...)
		case r == '³' && n.afterLength():
			n.out = append(n.out, "cu"...)
		case unicode.IsNumber(r) || r == keycapTen: // folding would turn 10² into 102
			n.write(r)
		default:
			n.writeFolded(r, norm.NFKC.PropertiesString(text[i:]).Decomposition())
		}
	}
	return string(n.out), n.readsAsSpelled
}

type normalizer struct {
	out            []byte
	readsAsSpelled bool
	hiddenAt       int  // where in out something invisible was last dropped
	digitEnd       int  // where in out the last digit ends
	zero           rune // the zero of that digit's script
}

func (n *normalizer) write(r rune) {
	if unicode.IsDigit(r) {
		digit := decimal.Latin(r)
		zero := r - (digit - '0')
		// A hidden mark or a change of script can reorder the digits on either
		// side of it, even across a separator.
		if n.digitEnd > 0 && len(n.out)-n.digitEnd <= 1 {
			joined := len(n.out) == n.digitEnd || n.out[n.digitEnd] != ' '
			if joined && (n.hiddenAt >= n.digitEnd || zero != n.zero) {
				n.readsAsSpelled = false
			}
		}
		r, n.zero, n.digitEnd = digit, zero, len(n.out)+1
	}
	n.out = utf8.AppendRune(n.out, r)
}

func (n *normalizer) writeSpace(r rune) {
	if r == '\t' || r == '\n' || r == '\r' {
		n.write('\n') // unlike a space, this never groups thousands
	} else {
		n.write(' ')
	}
}

// writeFolded writes r, or the plain characters that it is a styled form of.
func (n *normalizer) writeFolded(r rune, decomposition []byte) {
	switch r {
	case '\u2010', '\u2011', '\u2012', '\u2013', '\u2212':
		n.write('-')
	case '\u2018', '\u2019', '\u02bc', '\u066c':
		n.write('\'')
	case '\u060c':
		n.write(',')
	case '\u2044', '\u2215':
		n.write('/')
	case '㎡':
		n.out = append(n.out, "msq"...)
	default:
		// Accented letters and Hangul stay whole.
		if len(decomposition) == 0 || bytes.ContainsFunc(decomposition, unicode.IsMark) {
			n.write(r)
			return
		}
		for _, part := range string(decomposition) {
			n.write(part)
		}
	}
}

func (n *normalizer) invisible(r rune) bool {
	if unicode.IsMark(r) {
		return len(n.out) == n.digitEnd || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}
	return unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

// afterLength reports whether a unit of length was just written, which makes a
// superscript part of the unit.
func (n *normalizer) afterLength() bool {
	tail := n.out[max(0, len(n.out)-3):]
	switch string(tail[len(bytes.TrimRightFunc(tail, unicode.IsLetter)):]) {
	case "m", "mm", "cm", "dm", "km", "in", "ft", "yd", "mi", "м":
		return true
	}
	return false
}
