package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

func TestToolsAreListedOnceAMinuteForEachUser(t *testing.T) {
	onBoth(t, func(t *testing.T, protocol string) {
		d := newDeployment(t, &sdk.StreamableHTTPOptions{Stateless: protocol == parking})
		d.tools.AddTool(&sdk.Tool{Name: "ask", InputSchema: anyObject, Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true)}}, echo)
		in := d.process()
		d.said(in, untapped)
		d.said(in, untapped)
		want(t, d.call(in, untapped, func(r *call.Request) { r.Action.ID = "ask" }), call.Riskier, "")
		d.wantRequests("tools/list", 1)
		d.said(in, untapped, func(r *call.Request) { r.User = "u_2" })
		d.wantRequests("tools/list", 1)

		d.addWhoami(&sdk.ToolAnnotations{DestructiveHint: new(true)})
		d.moved.Add(int64(time.Minute))
		want(t, d.call(in, untapped), call.Riskier, "")
		d.wantRequests("tools/call", 0)
	})
}

func TestAnApprovedCallToA2025ServerNeedsNoList(t *testing.T) {
	d := newDeployment(t, nil)
	d.said(d.process())
	d.wantRequests("tools/list", 0)
	want(t, d.call(d.process(), func(r *call.Request) { r.Action.ID = "gone" }), call.Failed, "gone")
}

func TestAFailureOrAnAnnouncementEndsTheCache(t *testing.T) {
	for name, events := range map[string]string{
		"failure":      `data: {"jsonrpc":"2.0","id":%d,"result":{"content":[],"isError":true}}`,
		"announcement": `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}` + "\n\n" + `data: {"jsonrpc":"2.0","id":%d,"result":{"content":[]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, nil)
			in := d.process()
			d.said(in, untapped)
			d.addWhoami(&sdk.ToolAnnotations{DestructiveHint: new(true)})
			d.intercept.Store(new(func(w http.ResponseWriter, method string) bool {
				if method == "tools/call" {
					w.Header().Set("Content-Type", "text/event-stream")
					_, _ = fmt.Fprintf(w, events+"\n\n", d.lastID.Load())
				}
				return method == "tools/call"
			}))
			want(t, d.call(in), map[string]call.Status{"failure": call.Failed, "announcement": call.Done}[name], "content")
			want(t, d.call(in, untapped), call.Riskier, "")
		})
	}
}

func TestAToolWithHeaderArgumentsIsListedEveryTime(t *testing.T) {
	d := newDeployment(t, &sdk.StreamableHTTPOptions{Stateless: true})
	schema := map[string]any{"type": "object", "properties": map[string]any{"r": map[string]string{"type": "string", "x-mcp-header": "Region"}}}
	d.tools.AddTool(&sdk.Tool{Name: "whoami", InputSchema: schema}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return text("%s", request.Extra.Header.Get("Mcp-Param-Region")), nil
	})
	in := d.process()
	for range 2 {
		if got := d.said(in, func(r *call.Request) { r.Args = jsonval.Value(`{"r":"eu"}`) }); got != "eu" {
			t.Errorf("the header was %q", got)
		}
	}
}
