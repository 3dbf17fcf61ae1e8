package form_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/gate/form"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// everyKind has a field of each shape that MCP defines.
const everyKind = `{"type":"object","required":["who"],"properties":{
	"who":{"type":"string","title":"Name","description":"In full"},
	"agree":{"type":"boolean"},
	"motto":{"type":"string","default":"Onward"},
	"mail":{"type":"string","format":"email"},
	"site":{"type":"string","format":"uri"},
	"born":{"type":"string","format":"date"},
	"at":{"type":"string","format":"date-time"},
	"age":{"type":"integer","minimum":1,"maximum":100,"default":42},
	"rate":{"type":"number","default":3.140},
	"size":{"type":"string","enum":["s","m"],"default":"s"},
	"days":{"type":"array","minItems":1,"items":{"type":"string","enum":["mo","tu"]},"default":["mo"]},
	"tier":{"type":"string","oneOf":[{"const":"t1","title":"Gold"}]},
	"tags":{"type":"array","items":{"anyOf":[{"const":"g1","title":"Red"}]}},
	"team":{"type":"string","enum":["ops"],"enumNames":["Operations"]}}}`

// stored parses a schema, and passes the form through JSON as a card does.
func stored(tb testing.TB, schema string) form.Form {
	tb.Helper()
	parsed, err := form.Parse(jsonval.Value(schema))
	if err != nil {
		tb.Fatal(err)
	}
	var f form.Form
	if err := json.Unmarshal(jsonval.Of(parsed), &f); err != nil {
		tb.Fatal(err)
	}
	return f
}

func only(property string) string { return `{"type":"object","properties":{"x":` + property + `}}` }

func fill(f form.Form, content string) string {
	value, faults := f.Fill(jsonval.Value(content))
	if len(faults) > 0 {
		return fmt.Sprint(faults)
	}
	return string(value)
}

func TestFieldsKeepTheSchemasOrderAndKinds(t *testing.T) {
	var got []string
	for _, field := range stored(t, everyKind) {
		got = append(got, field.Label+":"+string(field.Kind))
	}
	want := "Name:text agree:boolean motto:text mail:email site:uri born:date at:date-time age:integer rate:number " +
		"size:select days:multiselect tier:select tags:multiselect team:select"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestFieldJSON(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"number","description":"d","minimum":0.10,"maximum":9007199254740993,"default":1.50}`: `"description":"d","kind":"number","required":false,"default":1.50,"min":0.10,"max":9007199254740993`,
		`{"type":"string","enum":["a","b","c"],"enumNames":["A",""]}`:                                  `"kind":"select","required":false,"options":[{"value":"a","label":"A"},{"value":"b","label":"b"},{"value":"c","label":"c"}]`,
		`{"enum":["a",null,"a","b"],"enumNames":["A","None","A again","B","C"],"default":"z"}`:         `"kind":"select","required":false,"options":[{"value":"a","label":"A"},{"value":"b","label":"B"}]`,
		`{"type":["null","boolean"],"default":false}`:                                                  `"kind":"boolean","required":false,"default":false`,
		`{"anyOf":[{"type":"string","format":"date"},{"type":"null"}],"default":null}`:                 `"kind":"date","required":false`,
	} {
		if got := string(jsonval.Of(stored(t, only(property)))); got != `[{"name":"x","label":"x",`+want+`}]` {
			t.Errorf("%s: got %s", property, got)
		}
	}
}

func TestABadSchemaIsRefusedByName(t *testing.T) {
	fields := func(n int) string {
		var members []jsonval.Member
		for i := range n {
			members = append(members, jsonval.Member{Name: fmt.Sprint(i), Value: jsonval.Value(`{"type":"string"}`)})
		}
		return `{"properties":` + string(jsonval.Object(members...)) + `}`
	}
	stored(t, fields(100))
	for schema, want := range map[string]string{
		only(`{"type":"object","properties":{}}`):          `"x": a form cannot hold nested`,
		only(`{"type":"array","items":{"type":"object"}}`): `"x": a form cannot hold nested`,
		only(`true`):         `"x": its type`,
		only(`{"enum":[]}`):  `"x": it has no choices`,
		only(`{"enum":[1]}`): `"x": each of its choices`,
		only(`{"type":"number","minimum":2,"maximum":1}`): `"x": minimum is more than maximum`,
		only(`{"type":"string","maxLength":"3"}`):         `"x": maxLength must be a number`,
		`{"required":["x"]}`:                              `"x": it is required`,
		`{"properties":{"x":{},"x":{}}}`:                  "/properties/x is repeated",
		`[]`:                                              `"object"`,
		fields(101):                                       "more than 100 fields",
		fields(20000):                                     "over 256 KB",
	} {
		if _, err := form.Parse(jsonval.Value(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v", schema, err)
		}
	}
}

func TestWholeAnswers(t *testing.T) {
	f := stored(t, everyKind)
	for content, want := range map[string]string{
		``:              `[{/who is required}]`,
		`null`:          `[{/who is required}]`,
		`{"who":" "}`:   `[{/who is required}]`,
		`[]`:            `[{ must be an object of the form's values}]`,
		`{"who":"Ada"}`: `{"who":"Ada","motto":"Onward","age":42,"rate":3.140,"size":"s","days":["mo"]}`,
		`{"who":"Ada","motto":"","mail":"","age":null,"rate":"","size":"","days":[]}`: `{"who":"Ada","motto":""}`,
		`{"a/b":1,"age":0,"agree":2}`: `[{/who is required} {/agree must be true or false} {/age must be at least 1} {/a~1b is not a field of this form}]`,
		`{"team":"ops","tags":["g1"],"tier":"t1","days":"tu","size":"m","rate":"1.05","age":"3","at":"2026-10-29T10:10:00Z",
		  "born":"2000-02-29","site":"https://a.example","mail":"a@b.example","motto":7,"agree":"true","who":"Ada"}`: `{"who":"Ada","agree":true,"motto":"7","mail":"a@b.example","site":"https://a.example","born":"2000-02-29",` +
			`"at":"2026-10-29T10:10:00Z","age":3,"rate":1.05,"size":"m","days":["tu"],"tier":"t1","tags":["g1"],"team":"ops"}`,
	} {
		if got := fill(f, content); got != want {
			t.Errorf("%s:\n got %s\nwant %s", content, got, want)
		}
	}
}

func TestAnUntouchedFormSendsItsDefaults(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"boolean","default":true}`:              `{"x":true}`,
		`{"type":"boolean","default":false}`:             `{"x":false}`,
		`{"type":"boolean"}`:                             `{}`,
		`{"type":"string"}`:                              `{"x":""}`,
		`{"type":"string","minLength":2}`:                `{}`,
		`{"type":"string","pattern":"^a"}`:               `{}`,
		`{"type":"string","pattern":"^a","default":"b"}`: `{}`,
	} {
		if got := fill(stored(t, only(property)), ""); got != want {
			t.Errorf("%s: got %s", property, got)
		}
	}
}

func TestValues(t *testing.T) {
	// Each answer maps to what is sent or, after "!", to part of its fault.
	for property, answers := range map[string]map[string]string{
		`{"type":"number"}`: {
			`1.50`: `1.50`, `9007199254740993`: `9007199254740993`, `" +007.50 "`: `7.50`, `"-.5"`: `-0.5`, `"5."`: `5`, `"٣٫٥"`: `3.5`,
			`"1,5"`: "!no comma", `"NaN"`: "!a number", `"--5"`: "!a number", `"."`: "!a number", `true`: "!a number",
			`1e999999999`: "!too large", `[1]`: "!single value",
		},
		`{"type":"integer","maximum":9007199254740992}`: {`"3.0"`: `3`, `1e3`: `1000`, `3.5`: "!whole", `9007199254740993`: "!at most"},
		`{"type":"boolean"}`:                            {`"False"`: `false`, `"maybe"`: "!true or false"},
		`{"type":"string","minLength":2,"maxLength":3}`: {`"é😀 "`: `"é😀 "`, `"é"`: "!at least 2 characters", `"abcd"`: "!at most 3"},
		`{"type":"string","pattern":"^(?!X)[A-Z]{3}$"}`: {`"EUR"`: `"EUR"`, `"eur"`: "!pattern", `"XAU"`: "!pattern", `"EUR\n"`: "!pattern"},
		`{"type":"string","pattern":"^(a+)+$"}`:         {`"` + strings.Repeat("a", 5000) + `b"`: "!pattern"},
		`{"type":"string","pattern":"(a)\\1"}`:          {`"b"`: `"b"`}, // not linear, so left for the tool
		`{"type":"string","format":"email"}`: {
			`" a+b@c.example "`: `"a+b@c.example"`, `"A <a@c.example>"`: "!email", `"a@c"`: "!email", `"é@c.example"`: "!ASCII",
		},
		`{"type":"string","format":"uri"}`: {
			`"urn:a:b"`: `"urn:a:b"`, `"https://a.example/ö"`: `"https://a.example/%C3%B6"`, `"a.example"`: "!whole address",
			`"https://a.example/a b"`: "!no spaces",
		},
		`{"type":"string","format":"date"}`: {`"2026-02-29"`: "!a date", `"29.10.2026"`: "!a date"},
		`{"type":"string","format":"date-time"}`: {
			`"2026-10-29 10:10+02:00"`: `"2026-10-29T10:10:00+02:00"`, `"2026-10-29t10:10:00.50z"`: `"2026-10-29T10:10:00.50Z"`,
			`"2026-10-29T10:10"`: "!zone", `"2026-10-29T1:10:00Z"`: "!zone", `"2026-10-29T10:10:00+24:00"`: "!zone",
		},
		`{"enum":["","3","a"],"enumNames":["None","Three","A"]}`: {`""`: `""`, `3`: `"3"`, `"A"`: "!one of the choices"},
		`{"type":"array","maxItems":1,"items":{"enum":["a","b"]}}`: {
			`["a","a"]`: `["a"]`, `["a","b"]`: "!at most 1 choice", `["c"]`: "!choices offered",
		},
	} {
		f := stored(t, only(property))
		for answer, want := range answers {
			got := fill(f, `{"x":`+answer+`}`)
			part, refused := strings.CutPrefix(want, "!")
			if refused && (!strings.HasPrefix(got, "[{/x ") || !strings.Contains(got, part)) || !refused && got != `{"x":`+want+`}` {
				t.Errorf("%s given %s: got %s, want %s", property, answer, got, want)
			}
		}
	}
}

func TestAFaultNamesItsRuleAndLimit(t *testing.T) {
	for _, c := range [][3]string{
		{`{"type":"number","minimum":0.10}`, `0`, `"code":"minimum","limit":0.10`},
		{`{"type":"integer","maximum":9007199254740993}`, `1e20`, `"code":"maximum","limit":9007199254740993`},
		{`{"type":"integer"}`, `1.5`, `"code":"type","limit":"integer"`},
		{`{"type":"string","maxLength":1}`, `"ab"`, `"code":"maxLength","limit":1`},
		{`{"type":"string","format":"email"}`, `"a"`, `"code":"format","limit":"email"`},
		{`{"type":"string","pattern":"^\\d+$"}`, `"a"`, `"code":"pattern","limit":"^\\d+$"`},
		{`{"type":"array","minItems":2,"items":{"enum":["a","b"]}}`, `["a"]`, `"code":"minItems","limit":2`},
	} {
		_, faults := stored(t, only(c[0])).Fill(jsonval.Value(`{"x":` + c[1] + `}`))
		if got := string(jsonval.Of(faults)); !strings.HasSuffix(got, c[2]+"}]") {
			t.Errorf("%s given %s: got %s", c[0], c[1], got)
		}
	}
}

func TestALongMessageIsTheBody(t *testing.T) {
	short := strings.Repeat("é", 120)
	if title, body := form.Heading(short); title != short || body != "" {
		t.Errorf("got %q, %q", title, body)
	}
	if title, body := form.Heading(short + "é"); title != "" || body != short+"é" {
		t.Errorf("got %q, %q", title, body)
	}
}

func FuzzFill(f *testing.F) {
	f.Add(everyKind, `{"who":"A","rate":"+.5","age":"1e1","at":"2026-10-29 10:10z","site":"a:ö","days":"tu","mail":"a@b.c"}`)
	f.Add(only(`{"type":"number"}`), `{"x":"-0.1e-5"}`)
	f.Fuzz(func(t *testing.T, schema, content string) {
		if _, err := form.Parse(jsonval.Value(schema)); err != nil {
			return
		}
		fields := stored(t, schema)
		sent, faults := fields.Fill(jsonval.Value(content))
		if len(faults) > 0 {
			return
		}
		again, faults := fields.Fill(sent)
		for name, value := range jsonval.Members(sent) {
			if string(jsonval.Get(again, name)) != string(value) {
				t.Fatalf("%s became %s %v", sent, again, faults)
			}
		}
		if !sent.IsValid() {
			t.Fatalf("sent %s", sent)
		}
	})
}

func BenchmarkParseAndFill(b *testing.B) {
	for b.Loop() {
		f, _ := form.Parse(jsonval.Value(everyKind))
		if _, faults := f.Fill(jsonval.Value(`{"who":"Ada","mail":"a@b.example","age":"3"}`)); faults != nil {
			b.Fatal(faults)
		}
	}
}
