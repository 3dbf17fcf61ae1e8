package schema_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
)

// The meter and the keywords that are checked here must not change a verdict.
func FuzzCheckAgreesWithThePlainValidator(f *testing.F) {
	f.Add(property(`{"enum":[1.50,[0,"a"],{"a":null}],"not":{"const":10e-1}}`), `{"v":0.15e1}`)
	f.Add(property(`{"uniqueItems":true,"items":{"anyOf":[{"type":"integer"},{"$ref":"#"}]}}`), `{"v":[100,1e2,{"v":[]}]}`)
	f.Add(`{"propertyNames":{"maxLength":1},"if":{"required":["a"]},"then":{"minProperties":2},"unevaluatedProperties":false}`, `{"a":1}`)
	f.Add(`{"$defs":{"a":{"properties":{"b":{"default":1}}}},"oneOf":[{"$ref":"#/$defs/a"},false]}`, `{"b":[]}`)
	f.Fuzz(func(t *testing.T, text, args string) {
		compiled, fields := schema.Compile([]byte(text))
		if fields != nil {
			return
		}
		fields = compiled.Check([]byte(args))
		if again := compiled.Check([]byte(args)); !slices.Equal(fields, again) {
			t.Fatalf("%v, then %v", fields, again)
		}
		for _, field := range fields {
			if !jsontext.Pointer(field.Pointer).IsValid() || field.Detail == "" {
				t.Fatalf("bad field %+v", field)
			}
		}
		readable := compile(t, `{}`).Check([]byte(args)) == nil
		if !readable || strings.Contains(show(fields), tooLong) || strings.Contains(text, "pattern") || strings.Contains(text, "format") {
			return
		}
		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		value, _ := jsonschema.UnmarshalJSON(bytes.NewBufferString(args))
		plain := jsonschema.NewCompiler()
		plain.UseLoader(nil)
		if err := plain.AddResource("tapgate://schema/input", document); err != nil {
			t.Fatal(err)
		}
		if err := plain.MustCompile("tapgate://schema/input").Validate(value); excludes(compiled, args) != (err != nil) {
			t.Fatalf("got %v; the plain validator says %v", fields, err)
		}
	})
}
