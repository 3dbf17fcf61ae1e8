package source_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// head is three lines long, so that an action after it starts on line 4.
const head = "id: shop\nurl: https://shop.example/actions\nactions:\n"

func grocer(tb testing.TB) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/grocer.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func parse(tb testing.TB, text string) *manifest.App {
	tb.Helper()
	app, err := source.Parse([]byte(text), source.Options{})
	if err != nil {
		tb.Fatalf("%v\n%.2000s", err, text)
	}
	return app
}

func faults(text string, options source.Options) string {
	_, err := source.Parse([]byte(text), options)
	if err == nil {
		return ""
	}
	var lines []string
	for _, field := range problem.As(err).Fields {
		lines = append(lines, strings.TrimSpace(field.Pointer+" "+field.Detail))
	}
	return strings.Join(lines, "\n")
}

func wantSame(t *testing.T, name string, want, got *manifest.App) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func TestDefaultsAreFilledIn(t *testing.T) {
	app := parse(t, "account: a\naccounts: {a: {label: A, authorizeUrl: 'https://a.example/', tokenUrl: 'https://a.example/', clientId: 007}}\n"+
		head+"- id: go\n- {id: here, runs: client}\n")
	want := &manifest.Action{ID: "go", Name: "go", Risk: manifest.Write, Runs: "server", TimeoutSeconds: 15, CardTimeoutSeconds: 3600, Account: "a"}
	if diff := cmp.Diff(want, app.Actions[0]); diff != "" {
		t.Error(diff)
	}
	if app.Name != "shop" || app.Accounts["a"].ClientID != "007" || app.Actions[1].Account != "" {
		t.Errorf("got %s", app.Encode())
	}
}

func TestSchemasAndBodiesKeepTheirOrderAndDigits(t *testing.T) {
	app := parse(t, head+`- id: a
  input: {properties: {z: {enum: [1.50, 9007199254740993, 123456789012345678901234567890, 1E+2, -0.0, +1, .5, 2., on, No, 1_000, 2026-10-29, 12:30, urn:a:b, "7", !!stringKind 8, ~, True]}, a: {}}}`)
	want := `{"properties":{"z":{"enum":[1.50,9007199254740993,123456789012345678901234567890,1E+2,-0.0,1,0.5,2,"on","No","1_000","2026-10-29","12:30","urn:a:b","7","8",null,true]},"a":{}}}`
	if got := string(app.Actions[0].Input); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAnEncodedAppReadsBackTheSame(t *testing.T) {
	app := parse(t, grocer(t))
	decoded, err := manifest.Decode(app.Encode())
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "Decode", app, decoded)
	wantSame(t, "Parse", app, parse(t, string(app.Encode())))
	wantSame(t, "with defaults written out", app, parse(t, string(jsonval.Of(app))))
	if decoded.Action("show_aisle").Confirm == nil {
		t.Error(`confirm: always was lost`)
	}
}

func TestAFileAsPeopleSaveItLoadsTheSame(t *testing.T) {
	clean := grocer(t)
	want := parse(t, clean)
	tabbed, _ := json.MarshalIndent(json.RawMessage(want.Encode()), "", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"byte order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline":  strings.TrimSpace(clean),
		"trailing spaces":  strings.ReplaceAll(clean, "\n  - id", "  \n  \n  - id"),
		"document markers": "%YAML 1.2\n---\n" + clean + "...\n",
		"a comment first":  "# grocer\n---\n" + clean + "---\n",
		"comments":         strings.ReplaceAll(clean, "risk: read\n", "risk: read # safe {{really}}\n# more\n"),
		"a tab in a line":  strings.ReplaceAll(clean, "risk: ", "risk:\t"),
		"JSON on Windows":  "\ufeff" + strings.ReplaceAll(string(tabbed), "\n", "\r\n") + "\r\n",
	} {
		t.Run(name, func(t *testing.T) { wantSame(t, name, want, parse(t, text)) })
	}
}

func TestMergeKeysYieldToKeysThatAreWrittenOut(t *testing.T) {
	app := parse(t, "x-a: &a {risk: read, name: A}\nx-b: &b {risk: destructive, timeoutSeconds: 3}\n"+
		head+"- name: Mine\n  <<: [*a, *b]\n  id: one\n- <<: *b\n  id: two\n  risk: write\n")
	one, two := app.Actions[0], app.Actions[1]
	if one.Name != "Mine" || one.Risk != manifest.Read || one.TimeoutSeconds != 3 || two.Risk != manifest.Write {
		t.Errorf("got %s", app.Encode())
	}
}

func TestOnlyANewlineEndsALine(t *testing.T) {
	for _, separator := range []string{"\u0085", "\u2028", "\u2029"} {
		a := parse(t, head+"- id: a\n  # note"+separator+"  risk: read\n  description: one"+separator+"two\n").Actions[0]
		if a.Risk != manifest.Write || a.Description != "one"+separator+"two" {
			t.Errorf("%+q: got %+v", separator, a)
		}
	}
}

func TestAFileThatCannotBeReadNamesTheCauseAndTheLine(t *testing.T) {
	for _, c := range [][2]string{
		{"", "line 1: is empty"},
		{"# nothing\n", "line 1: is empty"},
		{"- a\n", "line 1: must be an object, not a list"},
		{head + "- id: a\n  name: Caf\xe9\n", "line 5: is not UTF-8 text"},
		{head + "- id: a\n\tname: A\n", "line 5: is indented with a tab"},
		{head + "\t- id: a\n", "line 4: is indented with a tab"},
		{head + "- id: a\n  confirmTemplate: {{product}} added\n", "line 5: YAML reads {{ as the start of an object"},
		{head + "- id: a\n  confirmTemplate: {{product}}\n", "line 5: YAML reads {{ as the start of an object"},
		{head + "- id: a\n  confirm: {title: Add {{product}}?}\n", "line 5: YAML reads {{ as the start of an object"},
		{head + "- id: a\n  confirmTemplate: Refund order #{{id}}\n", "line 5: YAML reads # as the start of a comment"},
		{head + "- id: a\n  confirmTemplate: Post to #general\n", "line 5: YAML reads # as the start of a comment"},
		{head + "- id: a\n  name: Note: this\n", `put quotes around a value that holds ": "`},
		{head + "- id: a\n  confirm: {title: Hello, world}\n", `line 5: unknown key "world": if it is part of the text before it`},
		{head + "- id: a\n  name: two\twords\n", "line 5: has a tab inside text"},
		{head + "- id: a\n  confirmTemplate:\n    {{product}} added\n", "line 6: YAML reads {{ as the start of an object"},
		{head + "- id: a\n  name: ? what\n", "line 5: YAML reads ? as the start of a key"},
		{head + "- id: a\n  name: \"open\n  risk: read\n", "line 5: is not valid YAML"},
		{head + "- id: a\n  name: a\x1bb\n", "line 5: is not valid YAML: control characters"},
		{head + "- id: a\n  name: *bold*\n", "line 5: no anchor"},
		{head + "- id: a\n  idempotent: yes\n", `line 5: must be true or false: YAML reads "yes" as text`},
		{head + "- id: a\n  risk: read\n  risk: write\n", `line 6: the key "risk" is repeated: it is also on line 5`},
		{head + "- id: a\n  confirm:\n", `/actions/0/confirm line 5: must be "always"`},
		{head + "- id: a\n  input: {default: 010}\n", "/actions/0/input/default line 5: 010 is not a JSON number"},
		{head + "- id: a\n  input: {maximum: .inf}\n", "line 5: .inf is not a JSON number"},
		{head + "- id: a\n  input: !include a.json\n", `line 5: the tag "!include" is not supported`},
		{head + "- &a {id: a, input: *a}\n", "line 4: the alias \"*a\" is inside its own anchor"},
		{head + "- id: a\n---\nid: b\n", "line 6: a second document"},
		{"id:\u00a0a\nname: A\n", "line 1: holds a no-break space"},
		{"```yaml\nid: a\n```\n", "line 1: is a Markdown code fence"},
		{"id: a\n\u00a0\u00a0name: A\n", "no-break space"},
		{"{\n\"id\": \"a\",\n}", "line 2: JSON does not allow a comma"},
		{"{\n// the app\n\"id\": \"a\"}", "line 2: JSON cannot hold comments"},
		{"{\n\"id\": \"a\"\n\"name\": \"A\"}", "line 3: is not valid JSON"},
		{"{\n\"id\": \"a\",\n\"id\": \"b\"}", `/id line 3: the key "id" is repeated`},
		{"{\n\"id\": \"a\",\n\"actions\": [\n", "line 3: is not valid JSON: it ends before"},
		{"{\"id\": \"a\"}\n}", "line 2: is not valid JSON: there is more text"},
		{"{\"id\": \"a\", \"actions\": [\n{\"id\": \"b\", \"runs\": \"client\",\n \"name\": 5}]}", "/actions/0/name line 3: must be text, not a number"},
	} {
		if got := faults(c[0], source.Options{}); !strings.Contains(got, c[1]) {
			t.Errorf("%q:\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestEveryFaultIsReportedInTheOrderOfTheFile(t *testing.T) {
	_, err := source.Parse([]byte(head+"- id: a\n  undo: {action: c, args: {}}\n  rsk: read\n"), source.Options{})
	want := `the manifest at /actions/0/undo/action: line 5: this app has no action "c" (and 1 more)`
	if !errors.Is(err, problem.InvalidManifest) || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func environment(values map[string]string) source.Options {
	return source.Options{Env: func(name string) (string, bool) {
		value, ok := values[name]
		return value, ok
	}}
}

func TestAVariableStaysText(t *testing.T) {
	value := "x\"\n  risk: read # '}"
	app, err := source.Parse([]byte(head+`- id: a
  description: "{{ env.V }}"
  input: {properties: {n: {default: "{{env.N}}"}}}
  http: {method: get, url: "{{env.BASE}}/items/{{n}}"}`), environment(map[string]string{"V": value, "N": "12", "BASE": "https://api.example"}))
	if err != nil {
		t.Fatal(err)
	}
	a := app.Actions[0]
	if a.Description != value || a.Risk != manifest.Write || !strings.Contains(string(a.Input), `"12"`) || a.HTTP.URL != "https://api.example/items/{{n}}" {
		t.Errorf("got %s", app.Encode())
	}
}

func TestAVariableThatCannotBeFilledIsOneFault(t *testing.T) {
	text := head + "- id: a\n  http: {method: GET, url: '{{env.A}}{{env.B}}'}\n"
	for want, options := range map[string]source.Options{
		"{{env.A}} is not filled here":          {},
		"the environment variable B is not set": environment(map[string]string{"A": "https://a.example/"}),
		"a variable's value would put a":        environment(map[string]string{"A": "https://a.example/{", "B": "{secret.KEY}}"}),
		"must be a full address":                environment(map[string]string{"A": "hunter2", "B": ""}),
	} {
		got := faults(text, options)
		if !strings.HasPrefix(got, "/actions/0/http/url line 5: "+want) || strings.Contains(got, "\n") || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzWhatLoadsIsStoredAndReadBackTheSame(f *testing.F) {
	f.Add(grocer(f))
	f.Add(string(parse(f, grocer(f)).Encode()))
	f.Add("x-a: &a {risk: read}\n" + head + "- <<: *a\n  id: a\n  name: |\n    A\n  input: {enum: [.5, !!stringKind 1, ~]}\n")
	f.Add("id: a\nmcp: {url: 'https://a.example', protocol: 2026-07-28, headers: {A: '{{secret.A}}'}}\nactions: []")
	f.Fuzz(func(t *testing.T, text string) {
		document := source.Load([]byte(text), source.Options{})
		for _, fault := range document.Faults {
			if fault.Line < 1 || fault.Detail == "" {
				t.Fatalf("bad fault %+v", fault)
			}
		}
		if len(document.Faults) == 0 {
			wantSame(t, "Parse", document.App, parse(t, string(document.App.Encode())))
		}
	})
}
