package manifest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// stored is a manifest as the first release kept it.
const stored = `{"id":"shop","url":"https://shop.example/","account":"a",
	"accounts":{"a":{"label":"A","authorizeUrl":"https://a.example/in","tokenUrl":"https://a.example/token","clientId":"c","clientSecret":"s"}},
	"actions":[{"id":"signed","confirm":{}},
	{"id":"rest","name":"Rest","http":{"method":"PUT","url":"https://rest.example/{{id}}","headers":{"K":"v"},"body":{"a":1,"b":2}}}]}`

func decode(tb testing.TB, text string) *manifest.App {
	tb.Helper()
	app, err := manifest.Decode([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return app
}

func TestAStoredManifestKeepsItsMeaning(t *testing.T) {
	app := decode(t, stored)
	signed := app.Action("signed")
	if signed.Risk != manifest.Write || signed.Confirm == nil || signed.Account != "a" || signed.Timeout().Seconds() != 15 || signed.CardTimeout().Hours() != 1 {
		t.Errorf("got %+v", signed)
	}
	// Open cards hold these. A release that changed them would fail every one.
	if got := app.Target(signed) + " " + app.Target(app.Action("rest")); got != "dwjg6cX9aNlz Zte3vO2ZcQMa" {
		t.Errorf("targets %s", got)
	}
}

func TestTheTargetChangesOnlyWithWhereAndHowACallIsSent(t *testing.T) {
	for _, c := range []struct {
		action, old, new string
		changes          bool
	}{
		{"signed", "shop.example", "evil.example", true},
		{"signed", `"url":"https://shop.example/"`, `"mcp":{"url":"https://shop.example/"}`, true},
		{"signed", `"confirm":{}`, `"runs":"client"`, true},
		{"signed", "a.example/token", "b.example/token", true},
		{"signed", `"account":"a",`, "", true},
		{"rest", "PUT", "DELETE", true},
		{"rest", "{{id}}", "{{other}}", true},
		{"rest", `"K":"v"`, `"Kv":""`, true},
		{"rest", `"b":2`, `"b":3`, true},
		{"rest", `"a":1,"b":2`, `"b":2, "a":1`, false},
		{"rest", "shop.example", "new.example", false},
		{"rest", `"name":"Rest"`, `"name":"New","risk":"destructive","timeoutSeconds":3`, false},
		{"rest", `"K":"v"`, `"K":"v","Stripe-Version":"2020"`, true},
		{"rest", `"K":"v"`, `"k":"v","user-agent":"Shop/2","Accept-Language":"de"`, false},
		{"signed", "a.example/in", "a.example/in?prompt=consent", false},
		{"signed", `"clientSecret":"s"`, `"clientSecret":"rotated"`, false},
	} {
		before, after := decode(t, stored), decode(t, strings.Replace(stored, c.old, c.new, 1))
		if got := before.Target(before.Action(c.action)) != after.Target(after.Action(c.action)); got != c.changes {
			t.Errorf("%+v: changed is %v", c, got)
		}
	}
}

func TestATargetStoredWithItsIncidentalsStillHolds(t *testing.T) {
	app := decode(t, `{"id":"shop","mcp":{"url":"https://shop.example/","protocol":"2026-07-28","headers":{"user-agent":"x"}},"actions":[{"id":"a"}]}`)
	if !app.HasTarget(app.Action("a"), "kT9z5JPVYe8z") || app.HasTarget(app.Action("a"), "dwjg6cX9aNlz") {
		t.Error("it does not go by the stored digest")
	}
}

func TestAStoredReadThatChangesThingsAsks(t *testing.T) {
	for request, asks := range map[string]bool{
		`{"method":"DELETE"}`: true,
		`{"method":"POST","headers":{"X-HTTP-Method-Override":"patch"}}`:                                 true,
		`{"body":{"query":"# all\nquery A { a } mutation B { wipe }"}}`:                                  true,
		`{"body":{"query":"query mutation { a(b: \"} mutation {\") { c } mutation { d } } # mutation"}}`: false,
		`{"method":"POST"}`: false,
	} {
		action := decode(t, `{"actions":[{"risk":"read","undo":{"action":"x"},"http":`+request+`}]}`).Actions[0]
		if (action.Confirm != nil) != asks || (action.Risk == manifest.Write) != asks {
			t.Errorf("%s: got %+v", request, action)
		}
	}
}

func TestGraphQLIsToldFromASearch(t *testing.T) {
	for _, c := range []struct {
		url, body string
		is        bool
	}{
		{"/api", `{"query":"mutation { close(id: \"{{id}}\") { id } }"}`, true},
		{"/api", `{"query":"# note\n query Q($a: ID) { {{field}} }"}`, true},
		{"/api", `[{"query":"{ user(id: {{id}}) { name } }"}]`, true},
		{"/api", `"{ viewer { {{field}} } }"`, true},
		{"/graphql", `{"query":"{{q}}"}`, true},
		{"/admin/graphql.json?query={{q}}", ``, true},
		{"/search", `{"query":"{{q}}"}`, false},
		{"/search?query=is:open {{q}}", ``, false},
		{"/search", `{"query":"query {{q}}"}`, false},
		{"/logs", `{"query":"{job=\"{{job}}\"}"}`, false},
		{"/search", `{"query":{"match":"{{q}}"}}`, false},
	} {
		if got := (&manifest.HTTP{URL: "https://a.example" + c.url, Body: []byte(c.body)}).GraphQL(); (len(got) > 0) != c.is {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestToolNamesFitModelAPIsAndStayDistinct(t *testing.T) {
	app, long := &manifest.App{ID: strings.Repeat("a", 32)}, strings.Repeat("x", 127)
	fits, seen := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`), map[string]bool{}
	for _, id := range []string{"a_b", "a.b", "a._b", "a_.b", long + "1", long + "2", long[:30], long[:31]} {
		tool := app.Tool(&manifest.Action{ID: id})
		if !fits.MatchString(tool) || seen[tool] {
			t.Errorf("%s: %s", id, tool)
		}
		seen[tool] = true
	}
	if !seen[app.ID+"__a_b"] || !seen[app.ID+"__"+long[:30]] {
		t.Error("a name that already fits was changed")
	}
}

func TestALongCallOrAnMCPSessionNeedsTheWorker(t *testing.T) {
	for text, want := range map[string]bool{
		`"actions":[{"timeoutSeconds":22}]`:                 false,
		`"actions":[{"timeoutSeconds":23}]`:                 true,
		`"actions":[{"timeoutSeconds":23,"runs":"client"}]`: false,
		`"mcp":{},"actions":[{}]`:                           true,
		`"mcp":{},"actions":[{"http":{}}]`:                  false,
		`"mcp":{"protocol":"2025-11-25"},"actions":[{}]`:    true,
		`"mcp":{"protocol":"2026-07-28"},"actions":[{}]`:    false,
	} {
		if app := decode(t, "{"+text+"}"); app.NeedsWorker(app.Actions[0]) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestRisksAreOrdered(t *testing.T) {
	risks := []manifest.Risk{manifest.Read, manifest.Write, manifest.Destructive}
	for i, a := range risks {
		for j, b := range risks {
			if a.Exceeds(b) != (i > j) {
				t.Errorf("%s against %s", a, b)
			}
		}
	}
}
