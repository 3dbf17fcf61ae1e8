package grounding_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
	"pgregory.net/rapid"

	"github.com/tapgate-dev/tapgate/shared/gate/grounding"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

func TestAFormattedNumberIsVouchedForByItsValueAlone(t *testing.T) {
	locales := strings.Fields(`en en-IN en-ZA de de-AT de-CH fr fr-CA fr-CH es es-MX pt pt-PT it nl sv nb fi pl cs ru uk
		tr el he ar ar-MA ar-AE fa ur ps hi mr ne bn ta my dz th th-u-nu-thai vi id ja zh ko sw`)
	for _, locale := range locales {
		printer := message.NewPrinter(language.MustParse(locale))
		rapid.Check(t, func(t *rapid.T) {
			digits := rapid.Int64Range(1, 1e12).Draw(t, "digits")
			places := rapid.IntRange(0, 3).Draw(t, "places")
			value := float64(digits) / []float64{1, 10, 100, 1000}[places]
			say := fmt.Sprintf(rapid.SampledFrom([]string{"%s", "Total: $%s.", "(%s €)", "%s%%", "共%s件"}).Draw(t, "sentence"),
				printer.Sprint(number.Decimal(value, number.Scale(places))))
			if _, ok := grounding.Line(say, locale, fmt.Appendf(nil, "%de-%d", digits, places), nil); !ok {
				t.Fatalf("%s: %q was refused", locale, say)
			}
			near := fmt.Appendf(nil, "[%de-%d", digits+1, places)
			for shift := -6; shift <= 6; shift++ {
				if shift != -places {
					near = fmt.Appendf(near, ",%de%d", digits, shift)
				}
			}
			if _, ok := grounding.Line(say, locale, append(near, ']'), nil); ok {
				t.Fatalf("%s: %q was kept by %s]", locale, say, near)
			}
		})
	}
}

func spell(n int) string {
	small := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens := strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	var head, joint string
	switch {
	case n < 20:
		return small[n]
	case n < 100:
		head, joint, n = tens[n/10-2], "-", n%10
	case n < 1e3:
		head, joint, n = small[n/100]+" hundred", " and ", n%100
	case n < 1e6:
		head, joint, n = spell(n/1e3)+" thousand", " ", n%1e3
	default:
		head, joint, n = spell(n/1e6)+" million", " ", n%1e6
	}
	if n == 0 {
		return head
	}
	return head + joint + spell(n)
}

func TestASpelledNumberIsVouchedForByItsValueAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 999_999_999).Draw(t, "n")
		other := rapid.IntRange(0, 1000).Draw(t, "other")
		for _, value := range []int{n, other} {
			if _, ok := grounding.Line("Added "+spell(n)+" items", "en", jsonval.Of(value), nil); ok != (value == n) {
				t.Fatalf("%q with %d: kept = %v", spell(n), value, ok)
			}
		}
	})
}

func FuzzLine(f *testing.F) {
	for _, say := range []string{"1.299,90 €", "A-1042 at 10:30", "two hundred and a half", "3万5000 三点五", "-$.5k ½ 1\u200b2", "May 5th, 2026", "{{result.a}}"} {
		f.Add(say, "de", `{"a":"[1, \"x 2\"]"}`)
	}
	f.Fuzz(func(t *testing.T, say, locale, result string) {
		if line, ok := grounding.Line(say, locale, jsonval.Value(result), nil); ok && (line == "" || utf8.RuneCountInString(line) > 300) {
			t.Fatalf("kept %q", line)
		}
		grounding.Line("7 x9", locale, jsonval.Of(say), nil)
		if line, ok := grounding.Line(say, locale, jsonval.Value(`{}`), nil); ok && strings.ContainsFunc(line, unicode.IsDigit) {
			t.Fatalf("kept %q with nothing to vouch for it", line)
		}
	})
}

func BenchmarkLine(b *testing.B) {
	large := func(unit string) string { return strings.Repeat(unit, (2<<20)/len(unit)) }
	const found = `{"name":"Oat Milk 1L","total":1299.9}`
	for _, c := range []struct{ name, before string }{
		{"small", `{"line_id":"l_8Hq2"}`},
		{"2MB/records", "[" + large(`{"id":"p_1042","name":"Rye bread 500g","price":3.49},`) + "0]"},
		{"2MB/prose", `"` + large("Größe 42 is back in stock at 3 shops from 9:30. ") + `"`},
		{"2MB/image", `{"type":"image","mimeType":"image/png","data":"` + large("iVBORw0KGgo+/") + `"}`},
		{"2MB/exponents", "[" + large("1e999999999,") + "0]"},
		{"2MB/number words", `"` + large("two hundred, 5k ") + `"`},
		{"2MB/hyphens", `"` + large("a-") + `"`},
		{"2MB/Han", `"` + large("三万") + `"`},
	} {
		result := jsonval.Value("[" + c.before + "," + found + "]")
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, ok := grounding.Line("Added Oat Milk 1L, so the total is $1,299.90", "en", result, nil); !ok {
					b.Fatal("refused")
				}
			}
		})
	}
}
