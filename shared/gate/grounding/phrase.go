package grounding

import (
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// maxPhraseParts is more than any real number takes to say.
const maxPhraseParts = 40

// phrase reads a number that goes on over several words or characters.
type phrase struct {
	sum
	rest     string // the text not yet read
	notation notation
	money    bool
}

// spelledOut reads the word at start, and any that go on with its number. The
// mention is empty if it is no number, or only "one" or "zero", which are more
// often words than counts.
func (s *scanner) spelledOut(start int) (mention, int) {
	p := phrase{rest: s.text[start:], notation: s.notation}
	word, qualifier := leadingWord(p.rest), ""
	if isHanNumeral(firstRune(p.rest)) {
		_, size := utf8.DecodeRuneInString(p.rest)
		word = p.rest[:size]
		p.hanPart()
	} else {
		role, value := english(strings.ToLower(word))
		if role == noRole {
			return mention{}, start + len(word)
		}
		p.rest = p.rest[len(word):]
		p.take(role, value)
		if role == magnitude && halved(s.text[:start]) {
			p.ambiguous, qualifier = true, "part of "
		}
	}
	m, end := s.finish(&p)
	if end == start+len(word) && len(m.values) == 1 && m.values[0].Compare(decimal.Of(2)) < 0 {
		return mention{}, end
	}
	m.spelling += qualifier + strings.ToLower(s.text[start:end])
	return m, end
}

func hasNumberWord(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isCased(r) }) {
		if role, _ := english(strings.ToLower(word)); role != noRole {
			return true
		}
	}
	return false
}

// halved reports whether before ends in "half a" or "quarter of a".
func halved(before string) bool {
	before = strings.ToLower(before[max(0, len(before)-len("quarter of a ")):])
	before = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(before, " -"), " a"), " of")
	return strings.HasSuffix(before, "half") || strings.HasSuffix(before, "quarter")
}

// phraseFrom reads what scales the numeral between start and end. If nothing
// does, it returns end as it is.
func (s *scanner) phraseFrom(start, end int, value decimal.Number) (mention, int) {
	p := phrase{rest: s.text[end:], notation: s.notation, money: isCurrency(lastRune(strings.TrimSuffix(s.text[:start], " ")))}
	// Most numerals stand alone, so skip the slow big.Rat arithmetic for them.
	role, _, _ := p.peek()
	if role != magnitude && role != vague && !strings.HasPrefix(p.rest, andAHalf) {
		return mention{}, end
	}
	p.add(toRat(value), 0)
	return s.finish(&p)
}

func (s *scanner) finish(p *phrase) (mention, int) {
	for parts := 0; p.next(); parts++ {
		if parts == maxPhraseParts {
			p.ambiguous = true
			break
		}
	}
	var m mention
	if value, ok := p.value(); ok {
		m = mention{values: s.one(value), isAmount: true}
		if unit := leadingWord(p.rest); isCalendarUnit(unit) {
			m.dateBy(unit)
		}
	}
	return m, len(s.text) - len(p.rest)
}

// peek looks up the next word, and returns the text after it.
func (p *phrase) peek() (role role, value int64, rest string) {
	rest = strings.TrimPrefix(strings.TrimLeft(p.rest, " "), "-")
	first, size := utf8.DecodeRuneInString(rest)
	if role, value = han(first); role != noRole {
		return role, value, rest[size:]
	}
	word := leadingWord(rest)
	role, value = scaling(word, p.notation.language, len(rest) == len(p.rest), p.money)
	return role, value, rest[len(word):]
}

const andAHalf = " and a half"

// next reads one more part of the number, if there is one.
func (p *phrase) next() bool {
	if p.hanPart() || p.fraction() {
		return true
	}
	if p.room == 10 && strings.HasPrefix(p.rest, "-") {
		if word := leadingWord(p.rest[1:]); ordinal(word) > 0 {
			p.rest = p.rest[1+len(word):]
			p.take(count, ordinal(word))
			return true
		}
	}
	ahead := *p
	if p.room >= 100 && strings.HasPrefix(p.rest, " and ") {
		ahead.rest = p.rest[len(" and"):]
	}
	role, value, rest := ahead.peek()
	if role == noRole || role == count && (value >= p.room || value == 0) {
		return false
	}
	p.rest = rest
	p.take(role, value)
	return true
}

func (p *phrase) take(role role, value int64) {
	switch {
	case role == vague:
		p.ambiguous = true
	case role == magnitude:
		p.scale(value)
	case value >= 20:
		p.add(big.NewRat(value, 1), 10)
	default:
		p.add(big.NewRat(value, 1), 0)
	}
}

// fraction reads "and a half" or "point two five".
func (p *phrase) fraction() bool {
	if rest, ok := strings.CutPrefix(p.rest, andAHalf); ok {
		p.ambiguous = p.ambiguous || p.room > 10 // half of one, or of the million?
		p.rest = rest
		p.add(big.NewRat(1, 2), 0)
		return true
	}
	ahead := *p
	var ok bool
	if ahead.rest, ok = strings.CutPrefix(p.rest, " point "); !ok {
		if ahead.rest, ok = strings.CutPrefix(p.rest, "点"); !ok {
			return false
		}
	}
	digits := "0."
	for len(digits) < maxPhraseParts {
		role, value, rest := ahead.peek()
		if role != count || value > 9 {
			break
		}
		digits, ahead.rest = digits+string(rune('0'+value)), rest
	}
	value, ok := decimal.Parse(digits)
	if ok {
		p.rest = ahead.rest
		p.add(toRat(value), 0)
	}
	return ok
}

// hanPart reads a Han magnitude, or the digits that start a Han number or
// follow one of its magnitudes.
func (p *phrase) hanPart() bool {
	first, size := utf8.DecodeRuneInString(p.rest)
	if role, value := han(first); role == magnitude || role == vague {
		p.rest = p.rest[size:]
		p.take(role, value)
		return true
	}
	if len(p.terms) > 0 && p.room == 0 {
		return false
	}
	var numeral, rest string
	if isDigit(first) {
		length := numeralLength(p.rest[:min(len(p.rest), maxPhraseParts)])
		numeral, rest = p.rest[:length], p.rest[length:]
	} else {
		numeral, rest = cutHanDigits(p.rest)
	}
	if numeral == "" {
		return false
	}
	value, ok := p.notation.read(numeral)
	// 三百五 is 350 in China and 305 in Japan.
	clipped := len(numeral) == 1 && p.room >= 100 && !isHanNumeral(firstRune(rest))
	p.ambiguous = p.ambiguous || !ok || clipped
	p.rest = rest
	p.add(toRat(value), 0)
	return true
}

// cutHanDigits turns the 二〇二六 that text starts with into 2026.
func cutHanDigits(text string) (digits, rest string) {
	for len(digits) < maxPhraseParts {
		r, size := utf8.DecodeRuneInString(text)
		role, value := han(r)
		if role != count {
			break
		}
		digits, text = digits+string(rune('0'+value)), text[size:]
	}
	return digits, text
}
