package binaries

import (
	"context"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/standin/samples"
)

// editInASession takes an edit, its budget and its undo through invoke, the worker and
// undo. The server's title lives in its session, so all three must share that.
func (s stage) editInASession() {
	type titled struct {
		Title string `json:"title,omitempty"`
	}
	var titles sync.Map
	server := sdk.NewServer(&sdk.Implementation{Name: "pad"}, nil)
	harmless := new(false)
	sdk.AddTool(server, &sdk.Tool{Name: "get", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, r *sdk.CallToolRequest, _ titled) (*sdk.CallToolResult, titled, error) {
			title, _ := titles.LoadOrStore(r.Session.ID(), "A")
			return nil, titled{title.(string)}, nil
		})
	sdk.AddTool(server, &sdk.Tool{Name: "rename", Annotations: &sdk.ToolAnnotations{DestructiveHint: harmless}},
		func(_ context.Context, r *sdk.CallToolRequest, to titled) (*sdk.CallToolResult, titled, error) {
			titles.Store(r.Session.ID(), to.Title)
			return nil, to, nil
		})
	s.Mux.Handle("/pad", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	s.putApp(`id: pad
mcp: {url: "` + s.URL + `/pad", protocol: "2025-11-25"}
actions:
  - {id: get, risk: read, hidden: true, input: {properties: {}}}
  - {id: rename, before: get, budget: {calls: 1, seconds: 60}, undo: {action: rename, args: {title: /before/structuredContent/title}}}`)

	rename := func(title string) reply {
		id := s.call(s.agent, "POST /v1/invocations", object{
			"user": samples.User, "app": "pad", "action": "rename", "args": object{"title": title}, "conversation": "c_pad",
		}).text("id")
		s.must(s.Settle(s.t.Context()))
		return s.call(s.agent, "GET /v1/invocations/"+id, nil)
	}
	first, second := rename("B"), rename("C")
	first.want("state", "done")
	second.want("state", "waiting")
	second.want("blocks.0.props.args.0.old", "B")
	s.call(s.user, "POST /v1/invocations/"+first.text("id")+"/undo", nil).want("state", "undone")
	rename("D").want("blocks.0.props.args.0.old", "A")
}
