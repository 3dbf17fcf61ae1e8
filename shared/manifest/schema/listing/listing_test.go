package listing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/listing"
)

const ruleLead = "The arguments must also match this JSON Schema: "

func TestWhatProvidersRefuseAtTheRootIsMergedOrTold(t *testing.T) {
	const either = `"oneOf":[{"required":["a"]},{"required":["b"]}]`
	const union = `"anyOf":[{"$ref":"#/$defs/A"},{"properties":{"kind":{"const":"b"},"y":{}},"required":["y","kind"]}]`
	const defs = `"$defs":{"A":{"description":"An A.","properties":{"kind":{"const":"a"},"x":{"maximum":1.50}},"required":["kind","x"],"additionalProperties":false}}`
	for _, c := range []struct{ input, want, description, fits string }{
		{
			`{"description":"Find one.","properties":{"b":{},"a":{}},` + either + `}`,
			`"properties":{"b":{},"a":{}},"additionalProperties":false`, "Find one.\n\n" + ruleLead + "{" + either + "}", `{"a":1}`,
		},
		{
			`{` + union + `,` + defs + `}`,
			defs + `,"properties":{"kind":{"anyOf":[{"const":"a"},{"const":"b"}]},"x":{"maximum":1.50},"y":{}},"required":["kind"],"additionalProperties":false`,
			ruleLead + "{" + union + "}", `{"kind":"b","y":1}`,
		},
		{
			`{"$ref":"#/$defs/A",` + defs + `}`,
			defs + `,"properties":{"kind":{"const":"a"},"x":{"maximum":1.50}},"required":["kind","x"],"additionalProperties":false`, "An A.", `{"kind":"a","x":1}`,
		},
		{
			`{"allOf":[{"properties":{"a":{"minimum":1},"b":{}},"required":["a"],"maxProperties":1}],"properties":{"a":{"type":"integer"}},"required":["a"]}`,
			`"properties":{"a":{"type":"integer"},"b":{}},"required":["a"],"additionalProperties":false`,
			ruleLead + `{"allOf":[{"properties":{"a":{"minimum":1}}},{"maxProperties":1}]}`, `{"a":1}`,
		},
		{
			`{"allOf":[{"if":{"required":["a"]},"then":{"properties":{"b":{}}}}]}`,
			`"properties":{"b":{}}`, ruleLead + `{"if":{"required":["a"]},"then":{"properties":{"b":{}}}}`, `{"a":1}`,
		},
		{
			`{"anyOf":[{"properties":{"a":{}},"additionalProperties":true}]}`,
			`"properties":{"a":{}}`, ruleLead + `{"anyOf":[{"properties":{"a":{}},"additionalProperties":true}]}`, `{"b":1}`,
		},
		{
			`{"not":{"required":["b"]},"enum":[{"a":1}],"const":{"a":1}}`,
			`"properties":{}`, ruleLead + `{"not":{"required":["b"]},"enum":[{"a":1}],"const":{"a":1}}`, `{"a":1}`,
		},
		{
			`{"$ref":"#a","$defs":{"A":{"$anchor":"a","properties":{"x":{}}}}}`,
			`"$defs":{"A":{"$anchor":"a","properties":{"x":{}}}},"properties":{}`, ruleLead + `{"$ref":"#a"}`, `{"x":1}`,
		},
	} {
		got := listing.Schema(jsonval.Value(c.input))
		if string(jsonval.With(got, "description", nil)) != `{"type":"object",`+c.want+`}` || jsonval.String(jsonval.Get(got, "description")) != c.description {
			t.Errorf("%s: got %s", c.input, got)
		}
		for _, text := range []jsonval.Value{jsonval.Value(c.input), got} {
			if !matches(t, text, c.fits) {
				t.Errorf("%s refuses %s", text, c.fits)
			}
		}
	}
}

func matches(t *testing.T, text jsonval.Value, args string) bool {
	t.Helper()
	compiled, faults := schema.Compile(text)
	if faults != nil {
		t.Fatalf("%s: %v", text, faults)
	}
	fits, _ := compiled.Matches(jsonval.Value(args))
	return fits
}

func TestAReferenceIntoABranchStillResolves(t *testing.T) {
	got := listing.Schema(jsonval.Value(`{"anyOf":[{"properties":{"from":{"type":"integer"}}},{"properties":{"to":{"$ref": "#/anyOf/0/properties/from"}}}]}`))
	if jsonval.Get(got, "anyOf") != nil || !matches(t, got, `{"to":1}`) || matches(t, got, `{"to":"x"}`) {
		t.Errorf("got %s", got)
	}
}

func TestReferencesThatLoopOrMultiplyAreReadOnce(t *testing.T) {
	var defs []string
	for i := range 60 {
		defs = append(defs, fmt.Sprintf(`"d%d":{"properties":{"p%[1]d":{}},"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, (i+1)%60))
	}
	got := listing.Schema(jsonval.Value(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(defs, ",") + `}}`))
	if count := len(jsonval.Elements(jsonval.Get(got, "properties"))); count != 60 {
		t.Errorf("got %d properties", count)
	}
}

func BenchmarkSchema(b *testing.B) {
	branch := func(i int) string {
		return fmt.Sprintf(`{"type":"object","properties":{"kind":{"const":"k%d"},"p%[1]d":{"type":"string","description":"What it is for."}},"required":["kind"]}`, i)
	}
	inputs := [][2]string{{"plain", branch(0)}}
	for _, count := range []int{2, 490} {
		branches := make([]string, count)
		for i := range branches {
			branches[i] = branch(i)
		}
		inputs = append(inputs, [2]string{fmt.Sprint(count, " branches"), `{"oneOf":[` + strings.Join(branches, ",") + `]}`})
	}
	for _, c := range inputs {
		b.Run(c[0], func(b *testing.B) {
			for input := jsonval.Value(c[1]); b.Loop(); {
				listing.Schema(input)
			}
		})
	}
}
