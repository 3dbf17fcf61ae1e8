package convert_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/convert"
)

func argument(written string) string { return `{"properties":{"a":` + written + `}}` }

func mustCompile(t *testing.T, converted jsonval.Value) *schema.Schema {
	t.Helper()
	compiled, faults := schema.Compile(converted)
	if faults != nil {
		t.Fatalf("%s: %v", converted, faults)
	}
	return compiled
}

func TestOtherDialectsAreRespelt(t *testing.T) {
	for _, c := range [][2]string{
		{`{"type":"string","nullable":true,"title":"A"}`, `{"type":["string","null"],"title":"A"}`},
		{`{"type":["string","null"],"x-nullable":true,"enum":["x"]}`, `{"type":["string","null"],"enum":["x",null]}`},
		{`{"type":"string","nullable":false}`, `{"type":"string"}`},
		{`{"nullable":true}`, `{}`},
		{`{"nullable":true,"title":"A","allOf":[{"type":"string"}]}`, `{"title":"A","anyOf":[{"allOf":[{"type":"string"}]},{"type":"null"}]}`},
		{`{"nullable":true,"anyOf":[{"type":"string"}]}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`},
		{`{"minimum":1.50,"exclusiveMinimum":true,"maximum":9007199254740993,"exclusiveMaximum":false}`, `{"exclusiveMinimum":1.50,"maximum":9007199254740993}`},
		{`{"exclusiveMaximum":true,"exclusiveMinimum":0}`, `{"exclusiveMinimum":0}`},
		{`{"properties":[ ],"required":null,"default":null}`, `{"properties":{},"default":null}`},
		{`{"properties":{"b":[]},"items":[],"additionalProperties":[]}`, `{"properties":{"b":{}},"items":{},"additionalProperties":{}}`},
		{`{"items":[{"maximum":1.50},{}],"additionalItems":false}`, `{"prefixItems":[{"maximum":1.50},{}],"items":false}`},
		{`{"properties":{"b":{"required":true},"c":{"required":false}}}`, `{"properties":{"b":{},"c":{}},"required":["b"]}`},
		{`{"$id":"#/properties/a","items":{"$id":"#item"}}`, `{"items":{"$anchor":"item"}}`},
	} {
		got, notes := convert.Schema(jsonval.Value(argument(c[0])))
		if string(got) != argument(c[1]) || notes != nil {
			t.Errorf("%s: got %s, %q", c[0], got, notes)
		}
		mustCompile(t, got)
	}
}

func TestAnOlderDraftKeepsItsRules(t *testing.T) {
	got, _ := convert.Schema(jsonval.Value(`{"$schema":"http://json-schema.org/draft-04/schema#","definitions":{"n":{"minimum":0,"exclusiveMinimum":true}},
		"properties":{"a":{"$ref":"#/definitions/n"},"b":{}},"dependencies":{"a":["b"],"b":[]}}`))
	for args, fits := range map[string]bool{`{"a":1,"b":1}`: true, `{"a":0,"b":1}`: false, `{"a":1}`: false} {
		if faults := mustCompile(t, got).Check(jsonval.Value(args)); (faults == nil) != fits {
			t.Errorf("%s against %s: %v", args, got, faults)
		}
	}
}

func TestOnlyKeywordsAreConverted(t *testing.T) {
	const data = `{"nullable":true,"properties":[],"items":[1],"pattern":"(?<=a)","format":"time","required":null}`
	const written = `{"$schema":"https://json-schema.org/draft/2020-12/schema","properties":{"z":{"default":` + data + `,"enum":[` + data + `],"x-data":` + data + `},` +
		`"nullable":{"type":"boolean"},"pattern":{"pattern":"^(?!\\.)\\w{1,64}$"},"format":{"format":"date"},"exclusiveMinimum":true,"required":true,"$schema":{}}}`
	if got, notes := convert.Schema(jsonval.Value(written)); string(got) != written || notes != nil {
		t.Errorf("got %s, %q", got, notes)
	}
}

func TestAReferenceFollowsWhatMoved(t *testing.T) {
	got, _ := convert.Schema(jsonval.Value(`{"properties":{"a b":{"items":[{"type":"integer"}]},"c":{"nullable":true,"$ref":"#/properties/a%20b/items/0"}}}`))
	for args, fits := range map[string]bool{`{"c":1}`: true, `{"c":null}`: true, `{"c":"x"}`: false} {
		if faults := mustCompile(t, got).Check(jsonval.Value(args)); (faults == nil) != fits {
			t.Errorf("%s against %s: %v", args, got, faults)
		}
	}
}

func TestWhatTheToolAcceptsPasses(t *testing.T) {
	const decimal = `^(?!^[-+.]*$)[+-]?0*(?:\\d{0,8}|(?=[\\d.]{1,11}0*$)\\d{0,8}\\.\\d{0,2}0*$)`
	for _, c := range [][2]string{
		{`{"pattern":"^.{1,2000}$"}`, `"x"`},
		{`{"anyOf":[{"type":"number"},{"type":"string","pattern":"` + decimal + `"}]}`, `"19.99"`},
		{`{"pattern":"/^[a-z]+$/i"}`, `"X"`},
		{`{"pattern":"^a{,5}$"}`, `"aa"`},
		{`{"format":"time"}`, `"10:10:00"`},
		{`{"format":"date-time"}`, `"2026-10-29T10:10:00"`},
		{`{"format":"duration"}`, `"PT1.5S"`},
		{`{"patternProperties":{"(?<!x)y":{}},"additionalProperties":false}`, `{"y":1}`},
		{`{"oneOf":[{"format":"time"},{"format":"date-time"}]}`, `"10:10:00"`},
		{`{"not":{"pattern":"(a)\\1"}}`, `"ab"`},
		{`{"not":{"$ref":"#/properties/a/$defs/twice"},"$defs":{"twice":{"pattern":"(a)\\1"}}}`, `"ab"`},
		{`{"if":{"pattern":"(a)\\1"},"then":{"maxLength":1}}`, `"ab"`},
		{`{"contains":{"pattern":"(a)\\1"},"maxContains":1}`, `["aa","b"]`},
	} {
		got, notes := convert.Schema(jsonval.Value(argument(c[0])))
		if faults := mustCompile(t, got).Check(jsonval.Value(`{"a":` + c[1] + `}`)); faults != nil || notes == nil {
			t.Errorf("%s became %s: %v, %q", c[0], got, faults, notes)
		}
	}
}

func TestTheModelAndTheReviewerAreToldWhatWasTakenOut(t *testing.T) {
	got, notes := convert.Schema(jsonval.Value(argument(`{"description":"A note","pattern":"^.{1,2000}$","type":"string"}`)))
	if string(got) != argument(`{"description":"A note. Must match the pattern ^.{1,2000}$","type":"string"}`) ||
		!slices.Equal(notes, []string{"/properties/a/pattern is left for the tool to check, because Tapgate cannot run that pattern"}) {
		t.Errorf("got %s, %q", got, notes)
	}
}

func TestPatternsPastTheSchemasLimitAreLeftToTheTool(t *testing.T) {
	var properties []string
	for i := range 40 {
		properties = append(properties, fmt.Sprintf(`"p%d":{"pattern":"^%d.{1,1000}$"}`, i, i))
	}
	got, notes := convert.Schema(jsonval.Value(`{"properties":{` + strings.Join(properties, ",") + `}}`))
	if mustCompile(t, got).Check(jsonval.Value(`{"p0":"x"}`)) == nil || len(notes) != 11 {
		t.Errorf("got %q", notes)
	}
}

func FuzzConvertingTwiceChangesNothingMore(f *testing.F) {
	f.Add(`{"nullable":true,"$ref":"#/items/0","items":[{"format":"time"}],"oneOf":[{"$ref":"#"}],"properties":[]}`)
	f.Add(strings.Repeat(`{"not":`, 100) + `[]` + strings.Repeat(`}`, 100))
	f.Add(`true`)
	f.Fuzz(func(t *testing.T, written string) {
		if jsonval.Check(jsonval.Value(written), 200) != nil {
			t.Skip()
		}
		once, _ := convert.Schema(jsonval.Value(written))
		if err := jsonval.Check(once, 500); err != nil {
			t.Fatalf("%s: %v", once, err)
		}
		if _, faults := schema.Compile(once); faults != nil {
			return
		}
		if twice, notes := convert.Schema(once); string(jsonval.Compact(twice)) != string(jsonval.Compact(once)) || notes != nil {
			t.Errorf("%s became %s, %q", once, twice, notes)
		}
	})
}

func BenchmarkSchema(b *testing.B) {
	for _, count := range []int{3, 1900} {
		properties := make([]string, count)
		for i := range properties {
			properties[i] = fmt.Sprintf(`"p%d":{"type":"string","nullable":true,"format":"date-time","description":"When it happens."}`, i)
		}
		written := jsonval.Value(`{"properties":{` + strings.Join(properties, ",") + `}}`)
		b.Run(fmt.Sprint(count, " properties"), func(b *testing.B) {
			for b.Loop() {
				convert.Schema(written)
			}
		})
	}
}
