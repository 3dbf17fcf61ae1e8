package mcp_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestNoMessageIsDecodedWhole(t *testing.T) {
	const act = `{"name":"act","inputSchema":{"type":"object"}`
	bulk := strings.Repeat(`{"a":{}},`, 15<<20/9) + "{}"
	for name, c := range map[string]struct {
		method, result string
		outcome        call.Status
		words          string
	}{
		"many tools":        {"tools/list", `{"tools":[` + bulk + `,` + act + `}]}`, call.Done, ""},
		"another's schema":  {"tools/list", `{"tools":[{"name":"b","inputSchema":{"enum":[` + bulk + `]}},` + act + `}]}`, call.Done, ""},
		"its output schema": {"tools/list", `{"tools":[` + act + `,"outputSchema":{"enum":[` + bulk + `]}}]}`, call.Done, ""},
		"its input schema":  {"tools/list", `{"tools":[{"name":"act","inputSchema":{"enum":[` + bulk + `]}}]}`, call.Failed, "over 320 KB"},
		"the handshake":     {"initialize", `{"_meta":{"a":[` + bulk + `]}}`, call.Failed, "over 320 KB"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, holding, nil, echo)
			s.results = func(method, _ string) string { return map[string]string{c.method: c.result}[method] }
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := s.call(t.Context(), func(r *call.Request) { r.Timeout, r.AllowedRisk = time.Hour, manifest.Write })
			runtime.ReadMemStats(&after)
			want(t, got, c.outcome, c.words)
			if grown := (int64(after.HeapSys) - int64(before.HeapSys)) >> 20; grown > 300 {
				t.Errorf("the heap grew by %d MB", grown)
			}
		})
	}
}

// paged answers tools/list by its cursor, as JSON. The first page has none.
func (s *server) paged(pages map[string]string) {
	s.results = func(method, body string) string {
		if method != "tools/list" {
			return ""
		}
		return pages[string(jsonval.Get([]byte(body), "params", "cursor"))]
	}
}

func TestAnEmptyCursorIsFollowedSince2026(t *testing.T) {
	const first = `{"tools":[{"name":"a","inputSchema":{"type":"object"}}],"nextCursor":""}`
	pages := map[string]string{``: first, `""`: `{"tools":[{"name":"act","inputSchema":{"type":"object"}}]}`}
	for protocol, outcome := range map[string]call.Status{parking: call.Done, holding: call.Failed} {
		s := newServer(t, protocol, nil, echo)
		s.paged(pages)
		want(t, s.call(t.Context(), untapped), outcome, "")
	}

	s := newServer(t, parking, nil, echo)
	s.paged(map[string]string{``: first, `""`: first}) // it means the end by it
	if described, err := mcp.Describe(t.Context(), s.URL, nil); err != nil || len(described.Tools) != 1 {
		t.Errorf("got %+v, %v", described, err)
	}
}

func TestArgumentsAreMirroredInHeadersForAToolOnALaterPage(t *testing.T) {
	s := newServer(t, parking, nil, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return text("region %s", request.Extra.Header.Get("Mcp-Param-Region")), nil
	})
	s.paged(map[string]string{
		``:    `{"tools":[],"nextCursor":"x"}`,
		`"x"`: `{"tools":[{"name":"act","inputSchema":{"type":"object","properties":{"r":{"type":"string","x-mcp-header":"Region"}}}}]}`,
	})
	want(t, s.call(t.Context(), func(r *call.Request) { r.Args = jsonval.Value(`{"r":"eu"}`) }), call.Done, "region eu")
}
