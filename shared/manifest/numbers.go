package manifest

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// maxNumberLength is the longest number that a person is shown. It holds any 256-bit integer.
const maxNumberLength = 100

// plainNumber writes a JSON number without an exponent. One that already is plain
// keeps its digits, so 1.50 stays 1.50.
func plainNumber(written []byte) (plain []byte, fits bool) {
	if len(written) <= maxNumberLength && !bytes.ContainsAny(written, "eE") {
		return written, true
	}
	number, ok := decimal.Parse(string(written))
	if plain = []byte(number.String()); !ok || len(plain) > maxNumberLength || bytes.ContainsRune(plain, 'e') {
		return written, false
	}
	return plain, true
}

// numbers yields each number in a value, with the decoder that has just read it.
func numbers(value jsonval.Value) iter.Seq2[[]byte, *jsontext.Decoder] {
	return func(yield func([]byte, *jsontext.Decoder) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
		for {
			if decoder.PeekKind() != '0' {
				if _, err := decoder.ReadToken(); err != nil {
					return
				}
			} else if written, err := decoder.ReadValue(); err != nil || !yield(written, decoder) {
				return
			}
		}
	}
}

// PlainNumbers returns the same value, with each number written as a person reads it.
func PlainNumbers(value jsonval.Value) jsonval.Value {
	var out jsonval.Value
	copied := 0
	for written, decoder := range numbers(value) {
		if plain, _ := plainNumber(written); !bytes.Equal(plain, written) {
			end := int(decoder.InputOffset())
			out, copied = append(append(out, value[copied:end-len(written)]...), plain...), end
		}
	}
	if out == nil {
		return value
	}
	return append(out, value[copied:]...)
}

// CheckNumbers refuses the first number that cannot be shown whole and plainly.
func CheckNumbers(value jsonval.Value) []problem.Field {
	if !mayHoldLongNumber(value) {
		return nil
	}
	for written, decoder := range numbers(value) {
		if _, fits := plainNumber(written); !fits {
			detail := fmt.Sprintf("must be a number of at most %d digits when it is written out, so that the user can read it", maxNumberLength)
			return []problem.Field{{Pointer: string(decoder.StackPointer()), Detail: detail}}
		}
	}
	return nil
}

// mayHoldLongNumber spares most values a parse. It looks for an exponent or a long run
// of digits, also inside strings.
func mayHoldLongNumber(value jsonval.Value) bool {
	run := 0
	for _, b := range value {
		switch {
		case b >= '0' && b <= '9' || b == '.' || b == '-':
			run++
		case run > 0 && (b == 'e' || b == 'E'):
			return true
		default:
			run = 0
		}
		if run > maxNumberLength {
			return true
		}
	}
	return false
}
