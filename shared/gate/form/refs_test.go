package form_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/gate/form"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

func TestAFieldMayReferToADefinition(t *testing.T) {
	f := stored(t, `{"type":"object","required":["from"],"properties":{
		"from":{"$ref":"#/$defs/Size"},
		"to":{"$ref":"#/$defs/Size","title":"New size","default":"m"},
		"spare":{"anyOf":[{"$ref":"#/$defs/Size"},{"type":"null"}],"default":null},
		"old":{"allOf":[{"$ref":"#/properties/from"}],"description":"Before"},
		"all":{"type":"array","items":{"$ref":"#/$defs/Size"}},
		"tier":{"oneOf":[{"$ref":"#/$defs/a~1b%20c"},{"const":null}]}},
		"$defs":{"Size":{"title":"Size","description":"Of a shirt","type":"string","enum":["s","m"]},"a/b c":{"const":"t1","title":"Gold"}}}`)
	var got []string
	for _, field := range f {
		got = append(got, fmt.Sprint(field.Label, ":", field.Description, ":", field.Kind, field.Options))
	}
	const sizes = "[{s s} {m m}]"
	want := "from:Of a shirt:select" + sizes + "|New size:Of a shirt:select" + sizes + "|spare:Of a shirt:select" + sizes +
		"|old:Before:select" + sizes + "|all::multiselect" + sizes + "|tier::select[{t1 Gold}]"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
	if got := fill(f, `{"from":"s"}`); got != `{"from":"s","to":"m"}` {
		t.Errorf("got %s", got)
	}
	if got := fill(f, `{"from":"xl"}`); !strings.Contains(got, "/from") {
		t.Errorf("a choice that the definition lacks gave %s", got)
	}
}

func TestAWholeFormMayBeAReference(t *testing.T) {
	f := stored(t, `{"$ref":"#/definitions/F","definitions":{"F":{"type":"object","properties":{"x":{"type":"boolean"}},"required":["x"]}}}`)
	if len(f) != 1 || !f[0].Required {
		t.Errorf("got %+v", f)
	}
}

func TestAReferenceThatCannotBeFollowedIsRefusedWithTheReason(t *testing.T) {
	var fields []string
	for i := range 100 {
		fields = append(fields, fmt.Sprintf(`"f%d":{"$ref":"#/$defs/long"}`, i))
	}
	multiplied := `{"properties":{` + strings.Join(fields, ",") + `},"$defs":{"long":{"enum":["` + strings.Repeat("x", 100<<10) + `"]}}}`
	for schema, want := range map[string]string{
		only(`{"$ref":"#/$defs/none"}`):              `"x": its $ref must point to a part`,
		only(`{"$ref":"https://schemas.example/a"}`): `"x": its $ref must point to a part`,
		only(`{"$ref":"#/properties/x"}`):            `"x": its references loop`,
		only(`{"$ref":"#"}`):                         `"x": a form cannot hold nested`,
		multiplied:                                   `"f2": with its references written out, the form is over 256 KB`,
	} {
		if _, err := form.Parse(jsonval.Value(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v", schema, err)
		}
	}
}
