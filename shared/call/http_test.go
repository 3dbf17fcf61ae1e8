package call_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

type received struct {
	*http.Request
	body string
}

type app struct {
	*httptest.Server
	mu  sync.Mutex
	got []received
}

func newApp(t testing.TB, reply http.HandlerFunc) *app {
	a := &app{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		a.got = append(a.got, received{r, string(body)})
		a.mu.Unlock()
		reply(w, r)
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *app) wantCalls(t *testing.T, n int) []received {
	t.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.got) != n {
		t.Fatalf("the app got %d requests, want %d", len(a.got), n)
	}
	return a.got
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestSignedCallVerifiesUnderEitherSecretOfARotation(t *testing.T) {
	a := newApp(t, replying(200, "{}"))
	secrets := []string{"whsec_bmV3IHNlY3JldA==", calltest.SigningSecret}
	request := calltest.Request(a.URL, "refund", `{"amount":1.50,"id":9007199254740993}`)
	request.Secrets = calltest.Secrets{Signing: secrets}
	request.Undo, request.Preview, request.AccessToken = true, jsonval.Value(`{"total":2.10}`), "token-1"
	call.NewHTTP(true).Call(t.Context(), request)

	got := a.wantCalls(t, 1)[0]
	want := `{"invocation_id":"inv_1","user":"u_1","action":"refund","args":{"amount":1.50,"id":9007199254740993},"undo":true,"preview":{"total":2.10}}`
	if got.body != want || got.Header.Get("Idempotency-Key") != "key_1" || got.Header.Get("Authorization") != "Bearer token-1" {
		t.Errorf("got %s with %v", got.body, got.Header)
	}
	for _, secret := range secrets {
		verifier, _ := standardwebhooks.NewWebhook(secret)
		if err := verifier.Verify([]byte(got.body), got.Header); err != nil {
			t.Error(err)
		}
	}
}

func TestOutcomeTable(t *testing.T) {
	done := func(result string) call.Outcome {
		return call.Outcome{Status: call.Done, Result: jsonval.Value(result)}
	}
	full := `"` + strings.Repeat("a", call.MaxResultBytes-2) + `"`
	deep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
	for name, c := range map[string]struct {
		status int
		body   string
		want   call.Outcome
	}{
		"JSON":            {200, "{ \"b\": 1.50,\n \"a\": 9007199254740993 }\n", done(`{"b":1.50,"a":9007199254740993}`)},
		"byte order mark": {200, "\ufeff{}", done(`{}`)},
		"not UTF-8":       {200, "{\"a\":\"\xff\"}", done("{\"a\":\"\ufffd\"}")},
		"text":            {201, "made it", done(`"made it"`)},
		"two values":      {200, "1 2", done(`"1 2"`)},
		"repeated keys":   {200, `{"a":1,"a":2}`, done(`"{\"a\":1,\"a\":2}"`)},
		"too deep":        {200, deep, done(`"` + deep + `"`)},
		"accepted":        {202, "", call.Outcome{Status: call.Done, Result: jsonval.Value("null"), Accepted: true}},
		"its own ok":      {200, `{"ok":false}`, done(`{"ok":false}`)},
		"sign-in page": {200, "<!DOCTYPE html><title>Sign in</title>", call.Outcome{Status: call.Unknown, Code: invocation.AppError,
			Error: "Acme answered with a web page, such as a sign-in page, and not with a result"}},
		"nothing":        {204, "", done(`null`)},
		"2 MB":           {200, full, done(full)},
		"over 2 MB":      {200, full + " ", call.Outcome{Status: call.Done, Error: call.TooLarge}},
		"refusal":        {409, `{"error":"Sold out"}`, call.Outcome{Status: call.Failed, Code: invocation.Refused, Error: "Sold out"}},
		"nested refusal": {402, `{"error":{"message":"Declined"}}`, call.Outcome{Status: call.Failed, Code: invocation.Refused, Error: "Declined"}},
		"message":        {422, `{"message":"Title is required","errors":[]}`, call.Outcome{Status: call.Failed, Code: invocation.Refused, Error: "Title is required"}},
		"problem": {409, `{"title":"Conflict","detail":"It has changed"}`, call.Outcome{Status: call.Failed, Code: invocation.Refused, Error: "It has changed",
			Result: jsonval.Value(`{"title":"Conflict","detail":"It has changed"}`)}},
		"long refusal": {400, `{"error":"` + strings.Repeat("é", 600) + `"}`, call.Outcome{Status: call.Failed, Code: invocation.Refused, Error: strings.Repeat("é", 499) + "…",
			Result: jsonval.Value(`{"error":"` + strings.Repeat("é", 600) + `"}`)}},
		"page":     {404, "<html>", call.Outcome{Status: call.Failed, Gone: true, Code: invocation.AppError, Error: "Acme answered 404 Not Found"}},
		"401":      {401, "", call.Outcome{Status: call.Failed, Code: invocation.AppError, Error: "Acme answered 401 Unauthorized", Unauthorized: true}},
		"5xx":      {500, `{"error":"a stack trace"}`, call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: "Acme answered 500 Internal Server Error"}},
		"redirect": {307, "", call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: "Acme answered 307 Temporary Redirect, to APP/elsewhere (Tapgate follows no redirect)"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, replying(c.status, c.body))
			got := call.NewHTTP(true).Call(t.Context(), calltest.Request(a.URL, "act", "{}"))
			got.Error = strings.Replace(got.Error, a.URL, "APP", 1)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%.500s", diff)
			}
			a.wantCalls(t, 1)
		})
	}
}

func TestASuccessWhoseBodyIsCutIsStillDone(t *testing.T) {
	a := newApp(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "12")
	})
	got := call.NewHTTP(true).Call(t.Context(), calltest.Request(a.URL, "act", "{}"))
	if got.Status != call.Done || got.Result != nil || !strings.Contains(got.Error, "cut short") {
		t.Errorf("got %+v", got)
	}
}

func TestARequestThatNeverLeftFailed(t *testing.T) {
	closed, plain := newApp(t, nil), newApp(t, nil)
	closed.Close()
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	for url, want := range map[string]string{
		strings.Replace(closed.URL, "http", "https", 1): "no connection could be made",
		plain.URL:     "its address is not HTTPS",
		untrusted.URL: "its TLS certificate is not trusted",
	} {
		got := call.NewHTTP(false).Call(t.Context(), calltest.Request(url, "act", "{}"))
		if got.Status != call.Failed || got.Error != "Acme could not be reached: "+want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
	plain.wantCalls(t, 0)
}

func TestGivingUpAfterSendingIsUnknown(t *testing.T) {
	ctx, giveUp := context.WithCancelCause(t.Context())
	a := newApp(t, func(_ http.ResponseWriter, r *http.Request) {
		giveUp(context.DeadlineExceeded)
		<-r.Context().Done()
	})
	got := call.NewHTTP(true).Call(ctx, calltest.Request(a.URL, "act", "{}"))
	if got.Status != call.Unknown || got.Error != "Acme did not answer: the time ran out" {
		t.Errorf("got %+v", got)
	}
}

// Left alone, net/http sends each of these again when a reused connection dies.
func TestNothingIsSentAgainWhenAReusedConnectionDies(t *testing.T) {
	for _, template := range []*manifest.HTTP{
		nil,
		{Method: "GET"},
		{Method: "GET", Body: jsonval.Value("{}")},
		{Method: "DELETE", Body: jsonval.Value("null")},
		{Method: "PUT", Headers: map[string]string{"x-idempotency-key": "mine"}},
	} {
		var count atomic.Int32
		a := newApp(t, func(http.ResponseWriter, *http.Request) {
			if count.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		request := calltest.Request(a.URL, "act", "{}")
		if request.Action.HTTP = template; template != nil {
			template.URL = a.URL
		}
		caller := call.NewHTTP(true)
		caller.Call(t.Context(), request)
		if got := caller.Call(t.Context(), request); got.Status != call.Unknown {
			t.Errorf("%+v: got %+v", template, got)
		}
		if got := a.wantCalls(t, 2); got[1].TransferEncoding != nil {
			t.Errorf("%+v was sent in chunks", template)
		}
	}
}

func BenchmarkSignedCall(b *testing.B) {
	for name, size := range map[string]int{"small": 1, "2MB": 80_000} {
		b.Run(name, func(b *testing.B) {
			body := "[" + strings.Repeat(`{"name":"Oat","n":1.50},`, size) + "0]"
			server := httptest.NewServer(replying(200, body))
			defer server.Close()
			caller, request := call.NewHTTP(true), calltest.Request(server.URL, "act", `{"product":"Oat Milk 1L"}`)
			b.ReportAllocs()
			for b.Loop() {
				if got := caller.Call(b.Context(), request); got.Result == nil {
					b.Fatal(got)
				}
			}
		})
	}
}
