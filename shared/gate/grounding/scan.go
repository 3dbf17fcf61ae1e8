package grounding

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// maxLineBytes is the most that a line can take up. A longer word is not read.
const maxLineBytes = maxLineRunes * utf8.UTFMax

// A mention is a word or phrase that holds a number.
type mention struct {
	// spelling is how it is written, after whatever beside it changes its meaning.
	spelling string
	// values are the numbers that a reader takes from it: one for "1,204" or
	// "A-1042", two for "3-5", and none if it has no certain reading.
	values []decimal.Number
	// isAmount says that it is an amount and nothing more, unlike an id or a date.
	isAmount bool
	// unitOrMonth is the "kg" of "5 kg" or the "oct" of "29 October", in lower case.
	unitOrMonth string
	// isKey says that `":` follows it, as in JSON that prose surrounds.
	isKey bool
}

// dateBy makes the mention part of a date, which its bare digits do not spell.
func (m *mention) dateBy(monthOrUnit string) {
	m.isAmount, m.unitOrMonth, m.spelling = false, monthOrUnit, monthOrUnit+" "
}

type scanner struct {
	text     string
	notation notation
	values   []decimal.Number // reused for each mention
}

// scan passes each mention in normalized text to yield, until that returns false.
// A mention's values are valid only during the call.
func scan(text string, n notation, yield func(mention) bool) {
	s := scanner{text: text, notation: n}
	digitlessEnd := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !inWord(r) && !isHanNumeral(r) {
			at += size
			continue
		}
		var m mention
		end, numeric := at, false
		if at >= digitlessEnd && inWord(r) {
			if end, numeric = s.wordEnd(at); !numeric {
				digitlessEnd = end
			}
		}
		switch {
		case !numeric:
			m, end = s.spelledOut(at)
		case end-at <= maxLineBytes:
			m, end = s.figure(at, end)
		default:
			m.spelling = text[at:end]
		}
		m.isKey = strings.HasPrefix(text[end:], `":`)
		if m.spelling != "" && !yield(m) {
			return
		}
		at = end
	}
}

// wordEnd finds the end of a word, taking ids, dates, addresses and grouped
// numerals whole, and reports whether it holds a digit or the like.
func (s *scanner) wordEnd(start int) (end int, numeric bool) {
	for end = start; end < len(s.text); {
		r, size := utf8.DecodeRuneInString(s.text[end:])
		if inWord(r) {
			numeric = numeric || isNumeric(r)
		} else if size = s.joint(start, end); size == 0 {
			break
		}
		end += size
	}
	return end, numeric
}

// joint returns the length of the punctuation at this place if the word goes on
// after it, and otherwise 0.
func (s *scanner) joint(start, at int) int {
	rest := s.text[at:]
	r, size := utf8.DecodeRuneInString(rest)
	switch r {
	case ' ':
		if s.groupsThousands(start, at) {
			return size
		}
	case ',', '\'', '·', '^', arabicDecimal:
		if isDigit(rune(s.text[at-1])) && isDigit(firstRune(rest[size:])) {
			return size
		}
	case '-', '_', '/', ':', '.', '@', '+', '=', '?', '&', '#', '%', '~', '\\':
		after := strings.TrimLeft(rest[size:], `-_/?#+=`)
		if inWord(firstRune(after)) {
			return len(rest) - len(after)
		}
	}
	return 0
}

// groupsThousands reports whether the space at this place is the one in 1 204.
func (s *scanner) groupsThousands(start, at int) bool {
	group, after := decimal.CutDigits(s.text[at+1:])
	if len(group) != 3 {
		return false
	}
	before := s.text[max(start, at-4):at]
	lead := strings.TrimRightFunc(before, isDigit)
	if digits := len(before) - len(lead); digits == 0 || digits > 3 || strings.ContainsRune(".,:", lastRune(lead)) {
		return false
	}
	// "2 500ml bottles" is two numbers, except where spaces usually group.
	return !isCased(firstRune(after)) || group[0] == '0' || !s.notation.otherGroups
}

// one returns a list of this value alone.
func (s *scanner) one(value decimal.Number) []decimal.Number {
	s.values = append(s.values[:0], value)
	return s.values
}

// inWord leaves out scripts without case. Many of them put no space between a
// number and the words around it, so their letters do not make it an id.
func inWord(r rune) bool { return isCased(r) || isNumeric(r) }

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

func isNumeric(r rune) bool { return unicode.IsNumber(r) && r != '〇' || r == keycapTen }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// leadingWord returns the letters that text starts with. A Chinese, Japanese or
// Korean character counts as a word.
func leadingWord(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if first >= '\u2e80' && unicode.In(first, unicode.Han, unicode.Hangul) {
		return text[:size]
	}
	cased := isCased(first)
	for i, r := range text {
		if isCased(r) != cased || !cased && !unicode.IsLetter(r) && !unicode.IsMark(r) {
			return text[:i]
		}
	}
	return text
}
