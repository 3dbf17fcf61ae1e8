package schema_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

// costlyMends are a name, a schema and a value. Each would take for ever, or nearly, with no bound on steps.
func costlyMends() [][3]string {
	const branch = `{"type":"array","items":{"$ref":"#/$defs/t"}}`
	doubling := `{"properties":{"v":{"$ref":"#/$defs/t"}},"$defs":{"t":{"anyOf":[` + branch + `,` + branch + `,{"type":"integer"}]}}}`
	nest := func(leaf string) string { return strings.Repeat("[", 30) + leaf + strings.Repeat("]", 30) }
	return [][3]string{
		{"doubling", doubling, nest(`"1"`)},
		{"doubling, large", doubling, nest(times(30000, `"1"`))},
		{"many branches", property(`{"items":{"anyOf":[` + times(600, `{"properties":{"a":{"type":"integer"}}}`) + `]}}`), "[" + times(12000, `{"a":"1"}`) + "]"},
		{"many parts", property(`{"items":{"allOf":[` + times(1900, `{"type":"integer"}`) + `]}}`), "[" + times(30000, `"1"`) + "]"},
	}
}

func TestMendingGivesUpRatherThanWorkWithoutBound(t *testing.T) {
	for _, c := range costlyMends() {
		args := `{"v":` + c[2] + `}`
		if got, changed := compile(t, c[1]).Mend([]byte(args)); changed || string(got) != args {
			t.Errorf("%s: got %.100s", c[0], got)
		}
	}
}

func TestTheLargestArgumentsCanBeMended(t *testing.T) {
	const line = `{"type":"object","properties":{"n":{"type":"integer"},"note":{"type":"string"}}}`
	compiled := compile(t, property(`{"anyOf":[{"items":{"anyOf":[`+line+`,{"type":"object","required":["other"]}]}},{"type":"null"}]}`))
	if got, _ := compiled.Mend([]byte(`{"v":[` + times(5900, `{"n":"1","note":null}`) + `]}`)); string(got) != `{"v":[`+times(5900, `{"n":1}`)+`]}` {
		t.Errorf("got %.100s", got)
	}
}

func FuzzMendLeavesAloneWhatFits(f *testing.F) {
	f.Add(`{"properties":{"a":{"type":"integer"},"b":{"type":"array","prefixItems":[{"$ref":"#"}]}}}`, `{"a":"1","b":"[{\"a\":null}]"}`)
	f.Add(`{"oneOf":[{"properties":{"a":{"enum":[1]}}},{"properties":{"a":{"type":"string"}}}]}`, `{"a":"1"}`)
	f.Add(`{"if":{"required":["a"]},"else":{"properties":{"b":false}},"patternProperties":{"^a":{"type":"null"}},"additionalProperties":{}}`, `{"a":null,"b":null}`)
	f.Fuzz(func(t *testing.T, text, args string) {
		compiled, fields := schema.Compile([]byte(text))
		if fields != nil {
			t.Skip()
		}
		mended, changed := compiled.Mend([]byte(args))
		if fits, decided := compiled.Matches([]byte(args)); changed && (fits && decided || jsonval.Check(mended, 100) != nil) {
			t.Errorf("%s became %s", args, mended)
		}
	})
}

func BenchmarkCostlyMend(b *testing.B) {
	for _, c := range costlyMends() {
		b.Run(c[0], func(b *testing.B) {
			compiled, args := compile(b, c[1]), []byte(`{"v":`+c[2]+`}`)
			for b.Loop() {
				compiled.Mend(args)
			}
		})
	}
}
