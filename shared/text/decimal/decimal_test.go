package decimal_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

func TestAgreesWithRationalArithmetic(t *testing.T) {
	numeral := rapid.StringMatching(`-?[0159]{1,20}(\.[0159]{1,4})?([eE][+-]?[0-3]{1,3})?`)
	rapid.Check(t, func(t *rapid.T) {
		first, second := numeral.Draw(t, "first"), numeral.Draw(t, "second")
		a, _ := decimal.Parse(first)
		b, _ := decimal.Parse(second)
		x, _ := new(big.Rat).SetString(first)
		y, _ := new(big.Rat).SetString(second)
		if a.Compare(b) != x.Cmp(y) || (a == b) != (x.Cmp(y) == 0) || a.IsInteger() != x.IsInt() {
			t.Fatalf("%v and %v disagree with big.Rat", a, b)
		}
		if again, _ := decimal.Parse(a.String()); again != a {
			t.Fatalf("%s was written as %s", first, a)
		}
	})
}

func TestHugeExponentsAreNotSpelledOut(t *testing.T) {
	n, ok := decimal.Parse("10e999999999")
	if !ok || n.String() != "1e1000000000" || n.Compare(decimal.Of(5)) != 1 {
		t.Errorf("got %v, %v", n, ok)
	}
}

func TestRefusesWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{"", "-", "+1", ".5", "5.", "1e", "1e1.5", "1_0", "1e1_0", "0x1", "NaN", "1 ", "1e99999999999"} {
		if n, ok := decimal.Parse(text); ok {
			t.Errorf("%q was read as %v", text, n)
		}
	}
}

func TestLatinKnowsEveryScript(t *testing.T) {
	for _, seven := range "7٧۷७৭๗၇７𝟕𝟟𝟽" {
		if got := decimal.Latin(seven); got != '7' {
			t.Errorf("%c became %c", seven, got)
		}
	}
}
