package manifest

import (
	"math/big"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The limits of a budget.
const (
	MaxBudgetCalls   = 500
	MaxBudgetSums    = 4
	MaxBudgetSeconds = 31 * 24 * 60 * 60
	maxAmountLength  = 40
)

// Budget bounds what one user's untapped runs of an action add up to, in any span of Seconds.
type Budget struct {
	Calls   int                      `json:"calls,omitzero"` // 0 for MaxBudgetCalls
	Sum     map[string]jsonval.Value `json:"sum,omitempty"`  // the most, by argument; a dot leads into an object
	Seconds int                      `json:"seconds"`
}

// Amounts returns what a run adds to each sum. ok is false if one is missing, negative or
// no number, since such a run could cost anything, or earn room for others.
func (b *Budget) Amounts(args jsonval.Value) (amounts map[string]string, ok bool) {
	amounts = make(map[string]string, len(b.Sum))
	for name := range b.Sum {
		value := jsonval.Get(args, strings.Split(name, ".")...)
		if amounts[name] = jsonval.Text(value); Amount(amounts[name]) == nil {
			return nil, false
		}
		if strings.Contains(name, ".") && jsonval.Get(args, name) != nil { // a request's slot would take this key instead
			return nil, false
		}
	}
	return amounts, true
}

// Amount reads a JSON number exactly. It is nil for anything else, and for one that is
// negative or too long.
func Amount(written string) *big.Rat {
	number := jsonval.Value(written)
	if number.Kind() != '0' || len(written) > maxAmountLength || !number.IsValid() || CheckNumbers(number) != nil {
		return nil
	}
	amount, ok := new(big.Rat).SetString(written)
	if !ok || amount.Sign() < 0 {
		return nil
	}
	return amount
}
