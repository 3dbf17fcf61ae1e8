package lambdahttp_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
)

// The tests speak through AWS's own types.
type (
	event = events.APIGatewayV2HTTPRequest
	reply = events.APIGatewayV2HTTPResponse
)

func newEvent(method, stage, path string) event {
	e := event{Version: "2.0", RawPath: path}
	e.RequestContext.Stage, e.RequestContext.HTTP.Method = stage, method
	return e
}

func invoke(ctx context.Context, t *testing.T, e event, handler http.HandlerFunc) (r reply) {
	t.Helper()
	payload, err := json.Marshal(e)
	if err == nil {
		payload, err = lambdahttp.Adapter{Handler: handler}.Invoke(ctx, payload)
	}
	if err == nil {
		err = json.Unmarshal(payload, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func bodyOf(t *testing.T, r reply) string {
	if !r.IsBase64Encoded {
		return r.Body
	}
	body, err := base64.StdEncoding.DecodeString(r.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func echo(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }

func TestAPathIsDecodedOnceAndLosesOnlyItsStage(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/users/{id}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.PathValue("id")) })
	for _, id := range []string{"a", "100%", "a%2Fb", "%41", "a b+c", "what?#", "é", "prod"} {
		for stage, prefix := range map[string]string{"$default": "", "": "", "prod": "/prod", "v": "", "behind-a-domain": ""} {
			if got := invoke(t.Context(), t, newEvent("GET", stage, prefix+"/v1/users/"+id), mux.ServeHTTP); got.StatusCode != 200 || got.Body != id {
				t.Errorf("%q in stage %q: got %+v", id, stage, got)
			}
		}
	}
}

func TestTheRequestIsTheEvent(t *testing.T) {
	e := newEvent("POST", "prod", "/prod")
	e.RawQueryString, e.Cookies = "c=a%2Cb%2541&c=d", []string{"a=1", "b=2"}
	e.Headers = map[string]string{"tapgate-blocks": "a,b", "Idempotency-Key": "k", "host": "api.example", "x-request-id": "forged"}
	e.Body, e.IsBase64Encoded = "AP8=", true
	e.RequestContext.HTTP.SourceIP = "2001:db8::1"
	deadline := time.Now().Add(time.Hour)
	ctx, cancel := context.WithDeadline(lambdacontext.NewContext(t.Context(), &lambdacontext.LambdaContext{AwsRequestID: "real"}), deadline)
	defer cancel()

	var got []any
	invoke(ctx, t, e, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		ends, _ := r.Context().Deadline()
		got = []any{r.Method, r.Host, r.URL.Path, r.URL.Query()["c"], r.Header, string(body), r.ContentLength, r.RemoteAddr, ends}
	})
	want := []any{
		"POST", "api.example", "/", []string{"a,b%41", "d"},
		http.Header{"Tapgate-Blocks": {"a,b"}, "Idempotency-Key": {"k"}, "Cookie": {"a=1; b=2"}, "X-Request-Id": {"real"}},
		"\x00\xff", int64(2), "[2001:db8::1]:0", deadline,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheReplyIsWhatTheHandlerWrote(t *testing.T) {
	for name, c := range map[string]struct {
		method  string
		handler http.HandlerFunc
		want    reply
	}{
		"nothing": {"GET", func(http.ResponseWriter, *http.Request) {}, reply{StatusCode: 200, Headers: map[string]string{}}},
		"headers": {"GET", func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Vary"], w.Header()["Set-Cookie"] = []string{"A", "B"}, []string{"a=1", "b=2"}
			w.WriteHeader(http.StatusEarlyHints)
			w.WriteHeader(http.StatusNoContent)
			w.Header().Set("Late", "x")
			w.WriteHeader(http.StatusTeapot)
		}, reply{StatusCode: 204, Headers: map[string]string{"Vary": "A, B"}, Cookies: []string{"a=1", "b=2"}}},
		"binary": {"GET", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "\x89PNG\r\n\x1a\n") },
			reply{StatusCode: 200, Headers: map[string]string{"Content-Type": "image/png"}, Body: "iVBORw0KGgo=", IsBase64Encoded: true}},
		"compressed": {"GET", func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"], w.Header()["Content-Encoding"] = []string{"text/css"}, []string{"gzip"}
			fmt.Fprint(w, "\x1f\x8b")
		}, reply{StatusCode: 200, Headers: map[string]string{"Content-Type": "text/css", "Content-Encoding": "gzip"}, Body: "H4s=", IsBase64Encoded: true}},
		"head": {"HEAD", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "text") },
			reply{StatusCode: 200, Headers: map[string]string{"Content-Type": "text/plain; charset=utf-8"}}},
	} {
		if diff := cmp.Diff(c.want, invoke(t.Context(), t, newEvent(c.method, "", "/"), c.handler)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestTextThatEscapingWouldPushPastLambdasLimitGoesAsBase64(t *testing.T) {
	want := strings.Repeat(`"`, 4<<20)
	got := invoke(t.Context(), t, newEvent("GET", "", "/"), func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, want) })
	if !got.IsBase64Encoded || bodyOf(t, got) != want {
		t.Errorf("got %d bytes, base64 %v", len(got.Body), got.IsBase64Encoded)
	}
}

func TestAnotherKindOfEventIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, payload := range []string{
		`private`, `{"headers":"private"}`, `{"httpMethod":"GET","path":"/private"}`,
		`{"requestContext":{"http":{"method":"GET"}},"isBase64Encoded":true,"body":"private!"}`,
	} {
		_, err := lambdahttp.Adapter{Handler: http.NotFoundHandler()}.Invoke(t.Context(), []byte(payload))
		if err == nil || !strings.Contains(err.Error(), "format 2.0") || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: got %v", payload, err)
		}
	}
}

func FuzzPathsAndBodiesPassUnchanged(f *testing.F) {
	f.Add("a%2Fb/../%", []byte(`{"n":1.50}`), false)
	f.Add("", []byte("\xff\x00"), true)
	f.Add("/é?", []byte("\u2028<"), false)
	f.Fuzz(func(t *testing.T, path string, body []byte, encoded bool) {
		path = "/" + strings.ToValidUTF8(path, "")
		e := newEvent("POST", "prod", "/prod"+path)
		if e.Body = string(body); encoded || !utf8.Valid(body) {
			e.Body, e.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
		}
		got := invoke(t.Context(), t, e, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != path {
				t.Errorf("the path became %q", r.URL.Path)
			}
			echo(w, r)
		})
		if bodyOf(t, got) != string(body) {
			t.Errorf("the body became %q", bodyOf(t, got))
		}
	})
}

func FuzzAnyPayloadGetsAnErrorOrJSON(f *testing.F) {
	f.Add([]byte(`{"rawPath":"/s/a/b","headers":{"a":"\ud800","A":null},"cookies":null,"body":null,"requestContext":{"stage":"s","http":{"method":"POST"}}}`))
	f.Add([]byte(`null`))
	mux := http.NewServeMux()
	mux.HandleFunc("/a/{b}", echo)
	f.Fuzz(func(t *testing.T, payload []byte) {
		if out, err := (lambdahttp.Adapter{Handler: mux}).Invoke(t.Context(), payload); err == nil && !json.Valid(out) {
			t.Errorf("got %q", out)
		}
	})
}

func BenchmarkEcho(b *testing.B) {
	for _, size := range []int{256, 128 << 10} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			e := newEvent("POST", "$default", "/v1/invocations")
			e.Body, e.Headers = strings.Repeat(`"a":"b",`, size/8), map[string]string{"authorization": "Bearer x", "content-type": "application/json"}
			payload, _ := json.Marshal(e)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := (lambdahttp.Adapter{Handler: http.HandlerFunc(echo)}).Invoke(b.Context(), payload); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
