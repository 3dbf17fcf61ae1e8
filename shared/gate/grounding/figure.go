package grounding

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// figure reads a word that holds digits. It returns where the mention ends,
// which is past the word in "5 million".
func (s *scanner) figure(start, end int) (mention, int) {
	start = s.withLeadingPoint(start)
	word := s.text[start:end]
	var m mention
	if strings.ContainsFunc(word, func(r rune) bool { return isNumeric(r) && !isDigit(r) }) {
		if value, ok := readSymbol(word); ok {
			m, end = s.amount(start, end, value)
		}
	} else {
		m, end = s.numerals(start, end)
	}

	before := s.text[:start]
	if strings.HasSuffix(before, "#") {
		start--
		m.isAmount = false
	} else if signAt, negative := minusSign(before); negative && len(m.values) > 0 && !isCased(firstRune(word)) {
		start = signAt
		m.values[0] = m.values[0].Neg()
	}
	m.spelling += s.text[start:end]
	return m, end
}

// withLeadingPoint moves start back over the point of "$.50".
func (s *scanner) withLeadingPoint(start int) int {
	mark, size := utf8.DecodeLastRuneInString(s.text[:start])
	if !isDigit(rune(s.text[start])) || mark != '.' && mark != arabicDecimal && (mark != ',' || !s.notation.decimalComma) {
		return start
	}
	if r := lastRune(s.text[:start-size]); start == size || r == ' ' || r == '(' || r == '-' || isCurrency(r) {
		return start - size
	}
	return start
}

// minusSign finds the sign of "-5", "-$5" or "$-5" at the end of before. The hyphen in
// "$3-$5" or "5%-10%" is none.
func minusSign(before string) (at int, ok bool) {
	before, ok = strings.CutSuffix(strings.TrimRightFunc(before, isCurrency), "-")
	lead := strings.TrimRightFunc(before, isCurrency)
	return len(before), ok && (lead == "" || strings.ContainsRune(" \n(:=", lastRune(lead)))
}

// numerals reads a word of ASCII digits, letters and punctuation.
func (s *scanner) numerals(start, end int) (mention, int) {
	values := s.values[:0]
	for at := start; ; {
		lead := strings.IndexFunc(s.text[at:end], isDigit)
		if lead < 0 {
			s.values = values
			if hasNumberWord(s.text[start:end]) {
				return mention{}, end
			}
			return mention{values: values}, end
		}
		if gap := s.text[at : at+lead]; at == start && !isCased(firstRune(gap)) {
			lead = 0 // a leading point
		} else if at > start && !separatesNumbers(gap) {
			return mention{}, end
		}
		from := at + lead
		at = from + numeralLength(s.text[from:end])
		value, ok := s.notation.read(s.text[from:at])
		switch {
		case !ok:
			return mention{}, end
		case len(values) == 0 && !strings.ContainsFunc(s.text[at:end], isDigit):
			m, phraseEnd := s.amount(from, at, value)
			if hasNumberWord(s.text[start:from]) || hasNumberWord(s.text[min(phraseEnd, end):end]) {
				return mention{}, max(end, phraseEnd) // "twelve-500ml"
			}
			if from > start { // the letters of "A-1042" make it an id
				m.isAmount, m.unitOrMonth = false, ""
			}
			m.isAmount = m.isAmount && phraseEnd >= end && !zeroPadded(s.text[from:at])
			return m, max(end, phraseEnd)
		case !strings.ContainsFunc(s.text[at:end], isDigit):
			if _, scaledEnd := s.phraseFrom(from, at, value); scaledEnd > at {
				return mention{}, max(end, scaledEnd) // "3-5 million" may or may not scale both
			}
		}
		values = append(values, value)
	}
}

// separatesNumbers reports whether the numerals around this gap are read one by
// one, as in a range, time or size, and unlike in 1e9 or a hash.
func separatesNumbers(gap string) bool {
	return gap == "-" || gap == ":" || gap == "/" || gap == "+" || gap == "x" || gap == "%-" || gap == "~"
}

// numeralLength measures the digits, and the marks between them, that text starts with.
func numeralLength(text string) int {
	length := 0
	for i, r := range text {
		if isDigit(r) {
			length = i + 1
		} else if i > length || !strings.ContainsRune(".,' \u066b", r) {
			break
		}
	}
	return length
}

// amount reads on from a numeral, for a magnitude, a unit or a month.
func (s *scanner) amount(start, end int, value decimal.Number) (mention, int) {
	if m, phraseEnd := s.phraseFrom(start, end, value); phraseEnd > end {
		return m, phraseEnd
	}
	m := mention{values: s.one(value), isAmount: true}
	unit := leadingWord(strings.TrimLeft(s.text[end:], " -"))
	switch month := monthBeside(s.text[:start], s.text[end:]); {
	case month != "":
		m.dateBy(month)
	case isCalendarUnit(unit):
		m.dateBy(unit)
	case len(unit) > 1 && strings.Trim(unit, "Oo") == "" && strings.HasPrefix(s.text[end:], unit):
		return mention{}, end // 1OO
	default:
		m.unitOrMonth = strings.ToLower(unit)
	}
	return m, end
}

// readSymbol reads ⑫, ², ½ or 1½. Other uses, such as 10², have no reading.
func readSymbol(word string) (decimal.Number, bool) {
	whole, symbol := decimal.CutDigits(word)
	r, size := utf8.DecodeRuneInString(symbol)
	switch {
	case size != len(symbol):
		return decimal.Number{}, false
	case r == keycapTen:
		return decimal.Of(10), whole == ""
	case '❶' <= r && r <= '➓': // three rows of one to ten, which Unicode does not decompose
		return decimal.Of(int(r-'❶')%10 + 1), whole == ""
	case 'Ⅰ' <= r && r <= 'ⅻ' && (r-'Ⅰ')%16 < 12:
		return decimal.Of(int(r-'Ⅰ')%16 + 1), whole == ""
	}
	spelled := strings.TrimFunc(norm.NFKC.String(symbol), unicode.IsPunct)
	over, under, isFraction := strings.Cut(spelled, "\u2044")
	if !isFraction {
		value, ok := decimal.Parse(spelled)
		return value, ok && whole == ""
	}
	fraction, ok := new(big.Rat).SetString(over + "/" + under)
	if !ok {
		return decimal.Number{}, false
	}
	units, _ := decimal.Parse("0" + whole)
	return fromRat(fraction.Add(fraction, toRat(units)))
}
