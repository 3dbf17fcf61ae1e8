package call_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

const apiKey = `sk/live "9"+x`

func send(t *testing.T, a *app, template manifest.HTTP, args string) call.Outcome {
	request := calltest.Request("", "act", args)
	template.URL = a.URL + template.URL
	request.Action.HTTP = &template
	request.Preview = jsonval.Value(`{"total":2.10,"blank":""}`)
	request.Secrets = calltest.Secrets{Named: map[string]string{"KEY": apiKey, "PIN": "482913"}}
	request.AccessToken = "access-token"
	return call.NewHTTP(true).Call(t.Context(), request)
}

func TestSlotsInAURLStayData(t *testing.T) {
	for _, c := range []struct{ url, args, want string }{
		{"/items/{{id}}/x", `{"id":"..z/a b?c#d;e"}`, "/items/..z%2Fa%20b%3Fc%23d%3Be/x"},
		{"/café menu/{{id}}", `{"id":"a/b"}`, "/caf%C3%A9%20menu/a%2Fb"},
		{"/{{id}}", `{"id":"%2e%2ex"}`, "/%252e%252ex"},
		{"/{{id}}", `{"id":"{{secret.KEY}}"}`, "/%7B%7Bsecret.KEY%7D%7D"},
		{"/u/{{tapgate.user}}/{{n}}.json", `{"n":1.50,"tapgate.user":"u_2"}`, "/u/u_1/1.50.json"},
		{"/?q={{q}}&all", `{"q":"a&admin=1 +"}`, "/?q=a%26admin%3D1%20%2B&all"},
		{"/?a={{a}}&b={{b}}&c=is:{{c}}", `{"b":null}`, "/?c=is:"},
		{"/list?tag={{tags}}", `{"tags":["a b",2]}`, "/list?tag=a%20b&tag=2"},
		{"/list?a={{a}}", `{}`, "/list"},
	} {
		a := newApp(t, replying(200, ""))
		send(t, a, manifest.HTTP{Method: "GET", URL: c.url}, c.args)
		if got := a.wantCalls(t, 1)[0]; got.RequestURI != c.want || got.body != "" {
			t.Errorf("%s: got %s with body %q, want %s", c.url, got.RequestURI, got.body, c.want)
		}
	}
}

func TestAValueThatWouldChangeTheRequestSendsNothing(t *testing.T) {
	for _, c := range []struct{ url, header, args, want string }{
		{"/items/{{id}}", "", `{"id":".."}`, `{{id}} cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"."}`, `{{id}} cannot be "."`},
		{"/u/{{tapgate.user}}/notes/{{id}}", "", `{"id":"../../u_2/notes/7"}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"a\\..\\b"}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"%252e%252E%2fb"}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"..;/b"}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"．．／b"}`, `cannot be ".."`},
		{"/items/x{{id}}.json", "", `{"id":"/../b"}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":"/"}`, "{{id}} cannot be missing or empty"},
		{"/items/{{id}}", "", `{"id":" "}`, "{{id}} cannot be missing or empty"},
		{"/items?id={{ids}}", "", `{"ids":[]}`, "{{ids}} is empty"},
		{"/items", "{{preview.etag}}", `{}`, "its preview has no etag"},
		{"/items", "{{preview.blank}}", `{}`, "{{preview.blank}} is empty"},
		{"/pay?max={{preview.blank}}", "", `{}`, "{{preview.blank}} is empty"},
		{"/items/{{a}}{{b}}", "", `{"a":".","b":"."}`, `cannot be ".."`},
		{"/items/{{id}}", "", `{"id":""}`, "{{id}} cannot be missing or empty"},
		{"/items/{{id}}", "", `{}`, "{{id}} cannot be missing or empty"},
		{"/", "{{v}}", `{"v":"a\r\nX-Admin: 1"}`, "X-Note would hold a line break"},
		{"/", "{{secret.OTHER}}", `{}`, "secret OTHER is not set"},
	} {
		a := newApp(t, replying(200, ""))
		got := send(t, a, manifest.HTTP{Method: "DELETE", URL: c.url, Headers: map[string]string{"X-Note": c.header}}, c.args)
		if got.Status != call.Failed || !strings.Contains(got.Error, c.want) {
			t.Errorf("%s: got %+v, want %s", c.args, got, c.want)
		}
		a.wantCalls(t, 0)
	}
}

func TestAFilterThatIsNeededIsNeverDropped(t *testing.T) {
	form := map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	templates := map[string]manifest.HTTP{
		"query":       {URL: "/contacts?id={{ids}}&force={{force}}"},
		"within text": {URL: "/contacts?q=id:{{ids}}"},
		"header":      {URL: "/contacts", Headers: map[string]string{"If-Match": "{{ids}}"}},
		"form":        {URL: "/contacts", Headers: form, Body: []byte(`{"id":"{{ids}}"}`)},
		"whole form":  {URL: "/contacts", Headers: form},
	}
	for name, template := range templates {
		for ids, sendable := range map[string]bool{`[]`: false, `null`: false, `{}`: false, `[null]`: false, `[7]`: true, `0`: true} {
			for _, isUndo := range []bool{true, false} {
				request := calltest.Request("", "act", `{"ids":`+ids+`}`)
				template.Method, template.URL = "DELETE", "https://a.example/"+strings.TrimPrefix(template.URL, "https://a.example/")
				if request.Action.HTTP, request.Undo = &template, isUndo; !isUndo {
					request.Action.Input = []byte(`{"required":["ids"]}`)
				}
				if err := call.Buildable(request, nil); (err == nil) != sendable {
					t.Errorf("%s with %s, undo: %t: got %v", name, ids, isUndo, err)
				}
			}
		}
	}
}

func TestAFormNeverLosesAnEmptyListInsideAFilter(t *testing.T) {
	a := newApp(t, replying(200, ""))
	form := manifest.HTTP{Method: "POST", URL: "/purge", Headers: map[string]string{"Content-Type": "application/x-www-form-urlencoded"}}
	if got := send(t, a, form, `{"filter":{"list":1,"ids":[]}}`); got.Status != call.Failed || !strings.Contains(got.Error, "{{filter}} holds an empty list") {
		t.Errorf("got %+v", got)
	}
	a.wantCalls(t, 0)
}

func TestAStoredSlotCannotRewriteItsGraphQLQuery(t *testing.T) {
	template := manifest.HTTP{Method: "POST", Body: []byte(`{"query":"mutation { close(id: \"{{id}}\") { id } }"}`)}
	a := newApp(t, replying(200, "{}"))
	if got := send(t, a, template, `{"id":"1\") { id } wipe(id: \"2"}`); got.Status != call.Failed || !strings.Contains(got.Error, "variables") {
		t.Errorf("got %+v", got)
	}
	send(t, a, template, `{"id":"ENG-12"}`)
	a.wantCalls(t, 1)
}

func TestBodyTemplates(t *testing.T) {
	const args = `{"n":1.50,"s":"a\",\"admin\":true","none":null,"list":[1,{"x":2}],"preview":{"total":0}}`
	for _, c := range []struct{ contentType, body, want string }{
		{"", "", args},
		{"", `{"z":"{{n}}","gone":"{{gone}}","a":["{{gone}}","{{list}}","{{none}}",1.0]}`, `{"z":1.50,"a":[[1,{"x":2}],null,1.0]}`},
		{"", `{"text":"{{n}} × {{s}}{{gone}}"}`, `{"text":"1.50 × a\",\"admin\":true"}`},
		{"", `{"quoted":"{{preview.total}}"}`, `{"quoted":2.10}`},
		{"", `null`, ""},
		{"application/x-www-form-urlencoded", `{"n":"{{n}}","l":"{{list}}","t":"a&b"}`, "n=1.50&l%5B0%5D=1&l%5B1%5D%5Bx%5D=2&t=a%26b"},
	} {
		a := newApp(t, replying(200, ""))
		headers := map[string]string{"Content-Type": c.contentType, "X-Gone": "{{gone}}", "X-Key": "Key {{secret.KEY}}"}
		send(t, a, manifest.HTTP{Method: "POST", Headers: headers, Body: jsonval.Value(c.body)}, args)
		got := a.wantCalls(t, 1)[0]
		if got.body != c.want {
			t.Errorf("got %s, want %s", got.body, c.want)
		}
		if got.Header["X-Gone"] != nil || got.Header.Get("X-Key") != "Key "+apiKey || got.Header.Get("Idempotency-Key") != "key_1" {
			t.Errorf("got headers %v", got.Header)
		}
	}
}

func TestSecretsThatAnAppEchoesAreRemoved(t *testing.T) {
	template := manifest.HTTP{Method: "GET", URL: "/?key={{secret.KEY}}&pin={{secret.PIN}}"}
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{200, `{"k":"sk\/live \u00229\"+x","pin":482913,"n":1.50,"access-token":1}`, `{"k":"[redacted]","pin":"[redacted]","n":1.50,"[redacted]":1}`},
		{200, `GET /?key=sk%2Flive%20%229%22%2Bx`, `"GET /?key=[redacted]"`},
		{200, `a sk/live+%229\u0022%2bx b`, `"a [redacted] b"`},
		{200, `sk%252Flive%2520%25229%2522%252Bx.`, `"[redacted]."`},
		{200, `sk&#x2F;live &quot;9&quot;&#43;x &amp; 5%`, `"[redacted] &amp; 5%"`},
		{200, `{"echo":"{\"k\":\"sk\\/live \\\"9\\\"+x\"}"}`, `{"echo":"{\"k\":\"[redacted]\"}"}`},
		{200, `Basic ` + base64.StdEncoding.EncodeToString([]byte("me:"+apiKey+"!")), `"Basic bWU6[redacted]CE="`},
		{200, hex.EncodeToString([]byte(apiKey)), `"[redacted]"`},
		{200, `{"access-token":1,"482913":2}`, `"[redacted]"`},
		{401, `{"error":"Bad key sk/live \"9\"+x"}`, "Bad key [redacted]"},
		{400, `{"error":"` + strings.Repeat("a", 490) + `access-token"}`, strings.Repeat("a", 490) + "[redacted]"},
	} {
		got := send(t, newApp(t, replying(c.status, c.body)), template, "{}")
		if shown := string(got.Result) + got.Error; shown != c.want {
			t.Errorf("got %s, want %s", shown, c.want)
		}
	}
	cut := newApp(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if got := send(t, cut, template, "{}"); got.Error != "Acme did not answer: the connection was cut" {
		t.Errorf("got %q", got.Error)
	}
}
