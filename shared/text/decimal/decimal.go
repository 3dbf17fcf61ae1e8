// Package decimal compares numbers exactly, in time that grows with how long
// they are to write and not with how large they are: 1e999999999 is cheap.
package decimal

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

// Number is an exact decimal. Equal numbers are ==, however they were written,
// and the zero value is 0.
type Number struct {
	negative bool
	digits   string // no zero at either end
	point    int64  // how many digits stand before the decimal point
}

// Parse reads a JSON number, which may have leading zeros. The exponent must
// fit 32 bits.
func Parse(text string) (Number, bool) {
	rest, negative := strings.CutPrefix(text, "-")
	whole, rest := CutDigits(rest)
	if whole == "" {
		return Number{}, false
	}
	var fraction string
	if after, found := strings.CutPrefix(rest, "."); found {
		if fraction, rest = CutDigits(after); fraction == "" {
			return Number{}, false
		}
	}
	var exponent int64
	if rest != "" {
		if rest[0] != 'e' && rest[0] != 'E' {
			return Number{}, false
		}
		var err error
		if exponent, err = strconv.ParseInt(rest[1:], 10, 32); err != nil {
			return Number{}, false
		}
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return Number{}, true
	}
	return Number{negative, strings.TrimRight(digits, "0"), int64(len(digits)-len(fraction)) + exponent}, true
}

// Of returns an integer as a Number.
func Of(integer int) Number {
	n, _ := Parse(strconv.Itoa(integer))
	return n
}

// Abs returns the number without its sign.
func (n Number) Abs() Number { return Number{false, n.digits, n.point} }

// Neg returns the number with the other sign.
func (n Number) Neg() Number { return Number{n.sign() > 0, n.digits, n.point} }

// IsInteger reports whether the number has no fraction.
func (n Number) IsInteger() bool { return n.point >= int64(len(n.digits)) }

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than other.
func (n Number) Compare(other Number) int {
	if n.sign() != other.sign() {
		return cmp.Compare(n.sign(), other.sign())
	}
	return n.sign() * cmp.Or(cmp.Compare(n.point, other.point), strings.Compare(n.digits, other.digits))
}

func (n Number) sign() int {
	switch {
	case n.digits == "":
		return 0
	case n.negative:
		return -1
	default:
		return 1
	}
}

// maxZeros is how many zeros String spells out.
const maxZeros = 308

// String returns the number as JSON. It has an exponent only if it has a
// magnitude at or past the ends of a float64's range.
func (n Number) String() string {
	var text string
	switch zeros := n.point - int64(len(n.digits)); {
	case n.digits == "":
		return "0"
	case zeros > maxZeros || n.point < -maxZeros:
		text = n.digits + "e" + strconv.FormatInt(zeros, 10)
	case zeros >= 0:
		text = n.digits + strings.Repeat("0", int(zeros))
	case n.point > 0:
		text = n.digits[:n.point] + "." + n.digits[n.point:]
	default:
		text = "0." + strings.Repeat("0", int(-n.point)) + n.digits
	}
	if n.negative {
		return "-" + text
	}
	return text
}

// CutDigits splits text after its leading ASCII digits.
func CutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// Latin returns the ASCII digit for a decimal digit of any script, and any
// other rune as it is.
func Latin(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	// Unicode promises to encode each script's digits in a row, from zero to nine.
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return '0' + (r-first)%10
}
