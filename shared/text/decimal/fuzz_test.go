package decimal_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

func FuzzNumbersAgreeWithBigRat(f *testing.F) {
	f.Add("1.50", "15e-1")
	f.Add("-0.0", "007E+400")
	f.Add("9007199254740993", "1e2147483647")
	f.Fuzz(func(t *testing.T, left, right string) {
		var numbers []decimal.Number
		var exact []*big.Rat
		for _, text := range []string{left, right} {
			n, ok := decimal.Parse(text)
			if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); !ok || len(exponent) > 4 {
				return // big.Rat would write out the zeros
			}
			want, _ := new(big.Rat).SetString(text)
			if written, _ := new(big.Rat).SetString(n.String()); want == nil || written.Cmp(want) != 0 || n.IsInteger() != want.IsInt() {
				t.Fatalf("%s was read as %s", text, n)
			}
			numbers, exact = append(numbers, n), append(exact, want)
		}
		if got, want := numbers[0].Compare(numbers[1]), exact[0].Cmp(exact[1]); got != want || (numbers[0] == numbers[1]) != (want == 0) {
			t.Errorf("%s against %s: %d, want %d", left, right, got, want)
		}
	})
}
