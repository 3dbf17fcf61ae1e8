package grounding

import (
	"math/big"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// sum works out a number that is given in parts, such as "two hundred and
// five", "1.5 million" or 3万5000.
type sum struct {
	terms []term
	// room is what the next count must stay below: 10 after "twenty", 100 after
	// "hundred", 0 after "five".
	room      int64
	ambiguous bool
}

type term struct {
	value *big.Rat
	size  int64 // the magnitude that made it, or 1
}

func (s *sum) add(value *big.Rat, room int64) {
	s.terms = append(s.terms, term{value, 1})
	s.room = room
}

// scale multiplies the trailing terms that are of a smaller magnitude.
func (s *sum) scale(size int64) {
	keep := len(s.terms)
	for keep > 0 && s.terms[keep-1].size < size {
		keep--
	}
	value := big.NewRat(1, 1)
	if keep < len(s.terms) {
		value = total(s.terms[keep:])
	}
	if keep > 0 && s.terms[keep-1].size == size { // "two hundred and three hundred"
		s.ambiguous = true
	}
	s.terms = append(s.terms[:keep], term{value.Mul(value, big.NewRat(size, 1)), size})
	s.room = size
}

func (s *sum) value() (decimal.Number, bool) {
	if s.ambiguous {
		return decimal.Number{}, false
	}
	return fromRat(total(s.terms))
}

func total(terms []term) *big.Rat {
	value := terms[0].value
	for _, t := range terms[1:] {
		value.Add(value, t.value)
	}
	return value
}

// toRat is only for numerals out of text, which are short and have no exponent.
func toRat(n decimal.Number) *big.Rat {
	value, _ := new(big.Rat).SetString(n.String())
	return value
}

// fromRat fails for a value, such as a third, that no decimal equals.
func fromRat(value *big.Rat) (decimal.Number, bool) {
	if value.IsInt() {
		return decimal.Parse(value.Num().String())
	}
	places, exact := value.FloatPrec()
	n, ok := decimal.Parse(value.FloatString(places))
	return n, ok && exact
}
