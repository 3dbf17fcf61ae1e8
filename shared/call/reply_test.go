package call_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func replyingAs(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''..%2Fr%C3%A9sum%C3%A9.pdf`)
		replying(status, body)(w, r)
	}
}

func TestADeclaredCharsetIsHonoured(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"application/json; charset=ISO-8859-1", "{\"a\":\"caf\xe9\"}", `{"a":"café"}`},
		{"application/json; charset=ISO-8859-1", `{"a":"café"}`, `{"a":"café"}`},
		{`text/plain; charset="Shift_JIS"`, "\x93\xfa\x96\x7b", `"日本"`},
		{"text/plain; charset=windows-1251", "\xc4\xe0", `"Да"`},
		{"application/json; charset=utf-16", "\xfe\xff\x00[\x001\x00]", `[1]`},
		{"text/plain; charset=utf-16le", "a\x00c\x00c\x00e\x00s\x00s\x00-\x00t\x00o\x00k\x00e\x00n\x00", `"[redacted]"`},
		{"text/plain; charset=nonsense", "é", `"é"`},
	} {
		if got := send(t, newApp(t, replyingAs(200, c.contentType, c.body)), manifest.HTTP{Method: "GET"}, `{}`); string(got.Result) != c.want {
			t.Errorf("%s: got %s, want %s", c.contentType, got.Result, c.want)
		}
	}
}

func TestOnlyABinaryReplyIsAFile(t *testing.T) {
	long := strings.Repeat("\x00\xff", 600)
	for _, c := range []struct {
		contentType, body string
		isFile            bool
	}{
		{"application/pdf", "%PDF-1.7", true},
		{"application/octet-stream", long, true},
		{"", "PK\x03\x04", true},
		{"image/x-portable-bitmap", "P1 1 1 0", true},
		{"application/octet-stream", `{"a":1}`, false},
		{"application/yaml", "a: 1", false},
		{"image/svg+xml", "<svg/>", false},
		{"text/csv", "BMI,kg", false},
		{"image/png", "", false},
	} {
		request := calltest.Request(newApp(t, replyingAs(200, c.contentType, c.body)).URL, "export", `{}`)
		var kept string
		request.KeepFile = func(_ context.Context, name string, reply *http.Response) jsonval.Value {
			content, _ := io.ReadAll(reply.Body)
			kept = name + string(content)
			return jsonval.Of("the file")
		}
		got := call.NewHTTP(true).Call(t.Context(), request)
		if got.Status != call.Done || got.Result == nil || (kept == "résumé.pdf"+c.body) != c.isFile || (jsonval.String(got.Result) == "the file") != c.isFile {
			t.Errorf("%s with %.20q: kept %.40q, and got %+v", c.contentType, c.body, kept, got)
		}
	}
}

func TestTheReasonInAny4xxIsKeptForTheModel(t *testing.T) {
	padding := strings.Repeat("a", 1995)
	for body, want := range map[string]string{
		`{"title":["is too short"]}`:                                  `{"title":["is too short"]}`,
		`{"message":"Validation Failed","errors":[{"field":"name"}]}`: `{"message":"Validation Failed","errors":[{"field":"name"}]}`,
		`{"error":"Sold out"}`:                                        ``,
		``:                                                            ``,
		"no repository for access-token\n":                            `"no repository for [redacted]"`,
		`<Error><Code>NoSuchKey</Code></Error>`:                       `"<Error><Code>NoSuchKey</Code></Error>"`,
		`<!DOCTYPE html><style>p {}</style><h1>Not  &lt;here</h1>`: `"Not <here"`,
		padding + "access-token":                                   `"` + padding + `[reda…"`,
	} {
		got := send(t, newApp(t, replying(422, body)), manifest.HTTP{Method: "POST"}, `{}`)
		if got.Status != call.Failed || string(got.Result) != want {
			t.Errorf("%.60s: got %s with %s", body, got.Status, got.Result)
		}
	}
}

func TestOnlyTheListedHeadersAreKeptAndTheyHoldNoSecret(t *testing.T) {
	a := newApp(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Link"] = []string{"<" + r.RequestURI + `&page=2>; rel="next"`, "</last>"}
	})
	got := send(t, a, manifest.HTTP{Method: "GET", URL: "/?key={{secret.KEY}}", ReplyHeaders: []string{"link", "X-Total"}}, `{}`)
	if len(got.Headers) != 1 || got.Headers["link"] != `</?key=[redacted]&page=2>; rel="next", </last>` {
		t.Errorf("got %v", got.Headers)
	}
}
