package mcp_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestArgumentsAndResultsKeepTheirOrderAndDigits(t *testing.T) {
	onBoth(t, func(t *testing.T, protocol string) {
		s := newServer(t, protocol, nil, echo)
		got := s.call(t.Context(), nil)
		if want := `{"content":[],"structuredContent":{"n":9007199254740993,"a":1.50}}`; string(got.Result) != want {
			t.Errorf("got %+v %s, want %s", got, got.Result, want)
		}
		s.wantCalls(t, 1)
	})
}

func TestOutcomes(t *testing.T) {
	long := func(n int, rest string) string {
		return `"result":{"content":[{"type":"text","text":"` + strings.Repeat("a", n) + `"}]` + rest + `}`
	}
	for name, c := range map[string]struct {
		status  int
		member  string
		outcome call.Status
		words   string
	}{
		"isError":         {200, `"result":{"content":[{"type":"text","text":"Sold out"}],"isError":true}`, call.Failed, "Sold out"},
		"newer content":   {200, `"result":{"content":[{"type":"hologram"}]}`, call.Done, "hologram"},
		"over 2 MB":       {200, long(call.MaxResultBytes, ""), call.Done, call.TooLarge},
		"long error":      {200, long(call.MaxResultBytes, `,"isError":true`), call.Failed, "aaa…"},
		"over 16 MB":      {200, long(16<<20, ""), call.Unknown, "over 16 MB"},
		"not a result":    {200, `"result":5`, call.Unknown, "not a tool result"},
		"a task":          {200, `"result":{"resultType":"task"}`, call.Unknown, `"task"`},
		"invalid params":  {200, `"error":{"code":-32602,"message":"No such user"}`, call.Failed, "No such user"},
		"internal error":  {200, `"error":{"code":-32603,"message":"Halfway"}`, call.Unknown, "Halfway"},
		"header mismatch": {400, `"error":{"code":-32020,"message":"Mismatch"}`, call.Failed, ""},
		"429":             {429, `"x":1`, call.Failed, "429"},
		"502":             {502, `"x":1`, call.Unknown, "502"},
		"redirect":        {307, `"x":1`, call.Unknown, "307"},
		"busy":            {200, `"result":{"resultType":"input_required","inputRequests":{}}`, call.Failed, "busy"},
		"sampling":        {200, `"result":{"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}}`, call.Failed, "roots/list"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, protocol string) {
				s := newServer(t, protocol, nil, echo)
				s.replying(c.status, protocol == holding, c.member)
				want(t, s.call(t.Context(), nil), c.outcome, c.words)
				s.wantCalls(t, 1)
			})
		})
	}
}

func TestACutOrSilentCallIsUnknownAndNotSentAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, protocol string) {
		s := newServer(t, protocol, nil, echo)
		s.intercept = func(http.ResponseWriter, *http.Request, json.RawMessage, string) { panic(http.ErrAbortHandler) }
		want(t, s.call(t.Context(), nil), call.Unknown, "the connection was cut")
		s.wantCalls(t, 1)

		ctx, giveUp := context.WithCancelCause(t.Context())
		s = newServer(t, protocol, nil, echo)
		s.intercept = func(_ http.ResponseWriter, r *http.Request, _ json.RawMessage, _ string) {
			giveUp(context.DeadlineExceeded)
			<-r.Context().Done()
		}
		want(t, s.call(ctx, nil), call.Unknown, "the time ran out")
		s.wantCalls(t, 1)
	})
}

func TestTroubleBeforeTheToolIsCalledIsAFailure(t *testing.T) {
	for words, handler := range map[string]http.HandlerFunc{
		"answered 500":                    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(500) },
		"answered 401":                    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(401) },
		"did not answer as an MCP server": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"the connection was cut":          func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		s := &server{Server: httptest.NewServer(handler)}
		got := s.call(t.Context(), nil)
		s.Close()
		if want(t, got, call.Failed, words); got.Unauthorized != strings.Contains(words, "401") {
			t.Errorf("%s: Unauthorized is %v", words, got.Unauthorized)
		}
	}
	s := newServer(t, parking, nil, echo)
	want(t, s.call(t.Context(), func(r *call.Request) { r.Action.ID = "gone" }), call.Failed, "Acme has no tool called gone")
	want(t, s.call(t.Context(), func(r *call.Request) { r.Timeout = time.Nanosecond }), call.Failed, "the time ran out")
	want(t, mcp.New(false).Call(t.Context(), calltest.Request(s.URL, "act", "{}")), call.Failed, "not HTTPS")
	s.wantCalls(t, 0)
}

func TestAnnotationsRaiseTheRiskAndNeverLowerIt(t *testing.T) {
	for _, c := range []struct {
		hints         *sdk.ToolAnnotations
		allowed, want manifest.Risk // want is "" where the call goes ahead
	}{
		{nil, manifest.Read, ""},
		{&sdk.ToolAnnotations{ReadOnlyHint: true}, manifest.Read, ""},
		{&sdk.ToolAnnotations{}, manifest.Read, manifest.Write},
		{&sdk.ToolAnnotations{}, manifest.Write, ""},
		{&sdk.ToolAnnotations{DestructiveHint: new(true)}, manifest.Write, manifest.Destructive},
		{&sdk.ToolAnnotations{DestructiveHint: new(true)}, manifest.Destructive, ""},
	} {
		s := newServer(t, parking, c.hints, echo)
		got := s.call(t.Context(), func(r *call.Request) { r.AllowedRisk = c.allowed })
		if c.want == "" {
			want(t, got, call.Done, "")
		} else if s.wantCalls(t, 0); got.Status != call.Riskier || got.Risk != c.want {
			t.Errorf("%+v: got %+v, want %s", c.hints, got, c.want)
		}
	}
}

func TestHeadersAreFilledAndTheirSecretsNeverComeBack(t *testing.T) {
	s := newServer(t, parking, nil, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		header := request.Extra.Header
		return text("%s %v %s %s", header.Get("X-Key"), header.Get("X-Key") == "Key hunter2", header.Get("Idempotency-Key"), request.Params.Meta["tapgate/user"]), nil
	})
	want(t, s.call(t.Context(), func(r *call.Request) {
		r.App.MCP.Headers = map[string]string{"X-Key": "Key {{secret.KEY}}"}
		r.Secrets = calltest.Secrets{Signing: []string{calltest.SigningSecret}, Named: map[string]string{"KEY": "hunter2"}}
	}), call.Done, "Key [redacted] true key_1 u_1")
}

func BenchmarkCall(b *testing.B) {
	for name, size := range map[string]int{"small": 10, "2MB": call.MaxResultBytes - 100} {
		b.Run(name, func(b *testing.B) {
			s := newServer(b, parking, nil, echo)
			s.replying(200, false, `"result":{"content":[{"type":"text","text":"`+strings.Repeat("a", size)+`"}]}`)
			caller, request := mcp.New(true), calltest.Request(s.URL, "a_first_page", "{}")
			b.ReportAllocs()
			for b.Loop() {
				if got := caller.Call(b.Context(), request); got.Result == nil {
					b.Fatal(got)
				}
			}
		})
	}
}

func TestTheReasonInA4xxReachesTheModel(t *testing.T) {
	const reason = `{"errors":{"due":["must be in the future"]}}`
	s := newServer(t, parking, nil, echo)
	s.intercept = func(w http.ResponseWriter, _ *http.Request, _ json.RawMessage, _ string) {
		http.Error(w, reason, http.StatusBadRequest)
	}
	if got := s.call(t.Context(), nil); got.Status != call.Failed || string(got.Result) != reason {
		t.Errorf("got %+v", got)
	}
}
