package schema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

func joined(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func times(n int, item string) string { return joined(n, func(int) string { return item }) }

// signs are distinct lists to which the validator's own hash gives one value.
func signs(n int) string {
	return joined(n, func(i int) string {
		return "[" + joined(12, func(bit int) string { return []string{"1", "-1"}[i>>bit&1] }) + "]"
	})
}

func TestASchemaFetchesAndReadsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(file))
	for _, address := range []string{server.URL + "/s#/a", "file://" + file, file, "other.json"} {
		_, fields := schema.Compile(fmt.Appendf(nil, property(`{"$ref":%q}`), address))
		if got := show(fields); !strings.HasPrefix(got, "/properties/v/$ref refers to another document") {
			t.Errorf("$ref %s: %s", address, got)
		}
		if _, fields = schema.Compile(fmt.Appendf(nil, `{"$schema":%q}`, address)); fields == nil {
			t.Errorf("$schema %s was accepted", address)
		}
	}
}

func badSchemas() [][3]string {
	bomb := joined(40, func(i int) string {
		return fmt.Sprintf(`"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	})
	return [][3]string{
		{"not an object", `[]`, "must be a JSON Schema"},
		{"not of an object", `{"type":"string"}`, `/type must be "object"`},
		{"a misspelt type", property(`{"type":"int"}`), `/properties/v/type must be "array", "boolean", "integer"`},
		{"required on a property", property(`{"required":true}`), "/properties/v/required must be an array, not a boolean"},
		{"a missing definition", property(`{"$ref":"#/$defs/gone"}`), `/properties/v/$ref refers to "#/$defs/gone", which is not in this schema`},
		{"a metaschema", property(`{"$ref":"http://json-schema.org/draft-07/schema#"}`), "/properties/v/$ref refers to another document"},
		{"an unknown draft", `{"$schema":"https://example.com/draft"}`, "/$schema must name JSON Schema draft"},
		{"a lookbehind", property(`{"pattern":"(?<=a)b"}`), "/properties/v/pattern cannot use (?<="},
		{"a lookahead on one side of |", property(`{"pattern":"^(?!a)b|c"}`), "/properties/v/pattern cannot use (?!"},
		{"a huge pattern", property(`{"pattern":"` + strings.Repeat("a{1000}", 20) + `"}`), "is too large a pattern"},
		{"many large patterns", `{"anyOf":[` + joined(20, func(i int) string { return fmt.Sprintf(`{"pattern":"%d%s"}`, i, strings.Repeat("a{1000}", 9)) }) + `]}`, "one large pattern too many"},
		{"a nested file", property(`{"properties":{"f":{"format":"file"}}}`), "/properties/v/properties/f/format a file must be"},
		{"a dynamic reference", `{"$dynamicAnchor":"a","items":{"$dynamicRef":"#a"}}`, "/items uses $dynamicRef"},
		{"a cycle", `{"$ref":"#/$defs/a","$defs":{"a":{"not":{"$ref":"#/$defs/a"}}}}`, "/$defs/a refers back to itself"},
		{"a reference bomb", `{"$ref":"#/$defs/d0","$defs":{` + bomb + `,"d40":{}}}`, "is too intricate"},
		{"a huge exponent", property(`{"minimum":1e999999999}`), "/properties/v/minimum must be a number of at most"},
		{"deep", strings.Repeat(`{"not":`, 20000) + `{}` + strings.Repeat(`}`, 20000), "is nested more than 64"},
		{"wide", `{"allOf":[` + times(50000, `{}`) + `]}`, "is too large"},
		{"colliding choices", `{"$schema":"http://json-schema.org/draft-04/schema#","enum":[` + signs(4000) + `]}`, "/enum may hold at most"},
	}
}

func TestABadSchemaIsRefusedByItsCause(t *testing.T) {
	for _, c := range badSchemas() {
		if _, fields := schema.Compile([]byte(c[1])); !strings.Contains(show(fields), c[2]) {
			t.Errorf("%s: got %.300q, want %q", c[0], show(fields), c[2])
		}
	}
}

const tooLong = "would take too long"

func hostileArgs() [][4]string {
	doubling := `{"properties":{"v":{"$ref":"#/$defs/t"}},"$defs":{"t":{"%s":[{"items":{"$ref":"#/$defs/t"},"type":"array"},{"items":{"$ref":"#/$defs/t"},"type":"array"}]}}}`
	nest := func(depth int, leaf string) string {
		return strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
	}
	padded := func(v string) string { return v + strings.Repeat(" ", 127<<10-len(v)) }
	return [][4]string{
		{"a huge exponent", property(`{"minimum":1}`), `[1,1e999999999]`, "/v/1 must be a number of at most"},
		{"a tiny exponent", `{}`, `1e-99999999999999999999`, "/v must be a number of at most"},
		{"many digits", property(`{"type":"integer"}`), strings.Repeat("9", 100_000), "/v must be a number of at most"},
		{"many large exponents", property(`{"items":{"multipleOf":0.7}}`), "[" + times(18000, "1e999") + "]", tooLong},
		{"32 levels", `{}`, nest(31, "1"), ""},
		{"33 levels", `{}`, nest(32, "1"), "is nested more than 32 levels deep"},
		{"too large", `{}`, `"` + strings.Repeat("a", 128<<10) + `"`, "must be at most 128 KB"},
		{"a repeated key", `{}`, `{"a":1,"\u0061":2}`, "/v/a the key at /v/a is repeated"},
		{"colliding items", property(`{"uniqueItems":true}`), "[" + signs(4000) + "]", ""},
		{"many checked numbers", property(`{"anyOf":[{"items":{"type":"integer","minimum":0}},{"type":"null"}]}`), "[" + times(65000, "1") + "]", ""},
		{"many faults", property(`{"items":{"type":"string"}}`), "[" + times(65000, "1") + "]", "/v/99 must be a string"},
		{"many faults under a long name", property(`{"additionalProperties":{"items":false}}`), `{"` + strings.Repeat("k", 60000) + `":[` + times(30000, "1") + "]}", "/0 is not allowed"},
		{"a long enum", property(`{"items":{"enum":[` + joined(20000, func(i int) string { return fmt.Sprint(i) }) + `]}}`), "[" + times(20000, "19999") + "]", ""},
		{"doubling anyOf", fmt.Sprintf(doubling, "anyOf"), padded(nest(30, "1")), tooLong},
		{"doubling allOf", fmt.Sprintf(doubling, "allOf"), nest(30, ""), tooLong},
		{"many branches", property(`{"items":{"anyOf":[` + times(1900, `{"type":"string"}`) + `]}}`), "[" + times(60000, "1") + "]", tooLong},
		{"a slow pattern", property(`{"pattern":"a{1,1000}b{1,1000}c"}`), `"` + strings.Repeat("a", 120_000) + `"`, tooLong},
		{"a backtracking pattern", property(`{"pattern":"^(a+)+$"}`), `"` + strings.Repeat("a", 120_000) + `!"`, "must match the pattern"},
	}
}

func TestHostileArgumentsGetAShortAnswer(t *testing.T) {
	for _, c := range hostileArgs() {
		got := show(compile(t, c[1]).Check([]byte(`{"v":` + c[2] + `}`)))
		if !strings.Contains(got, c[3]) || c[3] == "" && got != "" || len(got) > 100_000 {
			t.Errorf("%s: got %d bytes, %.200q; want %q", c[0], len(got), got, c[3])
		}
	}
}

func TestWhatCannotBeDecidedIsNotExcluded(t *testing.T) {
	for _, c := range hostileArgs() {
		if c[3] == tooLong && excludes(compile(t, c[1]), `{"v":`+c[2]+`}`) {
			t.Errorf("%s was excluded", c[0])
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, c := range badSchemas() {
		if len(c[1]) > 1000 {
			b.Run("schema/"+c[0], func(b *testing.B) {
				for b.Loop() {
					schema.Compile([]byte(c[1]))
				}
			})
		}
	}
	for _, c := range hostileArgs() {
		b.Run("args/"+c[0], func(b *testing.B) {
			compiled, args := compile(b, c[1]), []byte(`{"v":`+c[2]+`}`)
			for b.Loop() {
				compiled.Check(args)
			}
		})
	}
}

func excludes(compiled *schema.Schema, args string) bool {
	matches, decided := compiled.Matches([]byte(args))
	return decided && !matches
}
