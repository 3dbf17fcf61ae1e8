package grounding

import (
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// notation is how a reader takes the marks inside a numeral.
type notation struct {
	language     string // "" if unknown
	decimalComma bool
	// otherGroups says that thousands are usually set off by whichever of point
	// and comma is not the decimal mark, rather than by a space or apostrophe.
	otherGroups bool
}

// anyNotation reads 1,204 as English does, and 1.299,90 in the only way it can be read.
var anyNotation = notation{otherGroups: true}

type knownNotation struct {
	locale string
	notation
}

// lastNotation caches the last locale's number format, which is slow to derive.
var lastNotation atomic.Pointer[knownNotation]

func notationOf(locale string) notation {
	known := lastNotation.Load()
	if known == nil || known.locale != locale {
		known = &knownNotation{locale, deriveNotation(locale)}
		lastNotation.Store(known)
	}
	return known.notation
}

// deriveNotation reads a locale's marks from how CLDR writes a sample in it.
func deriveNotation(locale string) notation {
	tag, err := language.Parse(locale)
	if err != nil || tag.IsRoot() {
		return anyNotation
	}
	base, _ := tag.Base()
	sample := message.NewPrinter(standIn(tag)).Sprint(number.Decimal(1234567.5))
	marks := strings.FieldsFunc(sample, unicode.IsDigit)
	if len(marks) == 0 {
		return anyNotation
	}
	return notation{
		language:     base.String(),
		decimalComma: marks[len(marks)-1] == ",",
		otherGroups:  strings.ContainsAny(marks[0], ".,\u066c"),
	}
}

// standIn replaces a locale whose marks x/text lacks, or has from an old CLDR,
// with one that writes numbers as CLDR 48 says it does.
func standIn(tag language.Tag) language.Tag {
	base, _, region := tag.Raw()
	name := base.String()
	if name == "en" {
		name += "-" + region.String()
	}
	switch name {
	case "no", "cv", "ia", "ie", "oc", "rm", "en-CZ", "en-FR", "en-NO", "en-PT":
		return language.French
	case "jv", "ku", "sc", "su", "en-ES", "en-ID", "en-IT", "en-PL":
		return language.German
	case "km":
		return language.English
	case "en-CH":
		return language.Make("de-CH")
	}
	return tag
}

// read returns the value of a numeral: digits, and marks between them.
func (n notation) read(numeral string) (decimal.Number, bool) {
	if _, rest := decimal.CutDigits(numeral); rest == "" {
		return decimal.Parse(numeral)
	}
	if strings.ContainsRune(numeral, arabicDecimal) {
		return readWith(numeral, string(arabicDecimal), ",' ")
	}
	mark, other := ".", ","
	if n.decimalComma {
		mark, other = other, mark
	}
	if value, ok := readWith(numeral, mark, other+"' "); ok {
		// To a French reader 1.204 may be either.
		return value, n.otherGroups || strings.Count(numeral, other) != 1 || strings.Contains(numeral, mark)
	}
	// What is left cannot be mistaken for grouping. Everyone knows 12.50 from
	// machines, but 1,5 is a list to those who do not write it.
	switch {
	case n.decimalComma:
		return readWith(numeral, ".", "' ")
	case n.language == "":
		return readWith(numeral, ",", ".' ")
	default:
		return decimal.Number{}, false
	}
}

// readWith reads a numeral that has this decimal mark and is grouped, if at
// all, by one of groupMarks.
func readWith(numeral, mark, groupMarks string) (decimal.Number, bool) {
	whole, fraction, hasFraction := strings.Cut(numeral, mark)
	if first, rest := decimal.CutDigits(whole); rest != "" {
		group := rest[:1]
		if !strings.Contains(groupMarks, group) || !wellGrouped(first, strings.Split(rest[1:], group)) {
			return decimal.Number{}, false
		}
		whole = strings.ReplaceAll(whole, group, "")
	}
	if hasFraction {
		return decimal.Parse("0" + whole + "." + fraction)
	}
	return decimal.Parse(whole)
}

// wellGrouped accepts 1,234,567 and India's 12,34,567.
func wellGrouped(first string, groups []string) bool {
	last := len(groups) - 1
	size := len(groups[0])
	if first == "" || first[0] == '0' || len(first) > size || len(groups[last]) != 3 || size < 2 || size > 3 {
		return false
	}
	for _, group := range groups[:last] {
		if len(group) != size {
			return false
		}
	}
	return true
}

func zeroPadded(numeral string) bool {
	return len(numeral) > 1 && numeral[0] == '0' && isDigit(rune(numeral[1]))
}
