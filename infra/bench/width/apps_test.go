package width

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// shape is an app, and the size of what passes to and from it.
type shape struct {
	app          string
	actions      int
	args, result jsonval.Value
}

// rows is many small values, which cost far more to handle than one long text.
// The number that the model quotes comes last, where it is slowest to find.
func rows(bytes int) jsonval.Value {
	var list []string
	for size := 0; size < bytes; size += len(list[len(list)-1]) + 1 {
		list = append(list, fmt.Sprintf(`{"sku":"A-%d","name":"Oat Milk","price":%d.50}`, len(list), len(list)%40))
	}
	return jsonval.Value(`{"title":"Groceries","rows":[` + strings.Join(list, ",") + `],"total":41}`)
}

const rowsSchema = `{"type": "object", "required": ["title"], "properties": {
  "title": {"type": "string", "maxLength": 200}, "total": {"type": "integer"},
  "rows": {"type": "array", "items": {"type": "object", "required": ["sku"], "properties": {
    "sku": {"type": "string"}, "name": {"type": "string"}, "price": {"type": "number", "minimum": 0}}}}}}`

const manifestHead = `id: %s
name: Shop
url: %s
actions:
  - {id: add, name: Add groceries, input: $SCHEMA, confirmTemplate: "Add {{title}}", undo: {action: remove, args: {title: /result/title}}}
  - {id: remove, confirmTemplate: Remove the groceries}
  - {id: publish, input: $SCHEMA, editable: [title], confirm: {title: "Publish {{title}}?", body: Anyone can read it., action: Publish}}
  - {id: search, input: $SCHEMA, risk: read}
  - {id: search_slowly, input: $SCHEMA, risk: read, timeoutSeconds: 60}
  - {id: search_device, input: $SCHEMA, risk: read, runs: client}
`

// manifest is that of the HTTP app, whose handler is served at base.
func (s shape) manifest(base string) string {
	head := fmt.Sprintf(manifestHead, s.app, base+"/"+s.app)
	return s.fill(head, strings.Count(head, "- {id"))
}

// moreManifest is a second app on the same handler, with an edit and a budget.
func (s shape) moreManifest(base string) string {
	return s.fill(fmt.Sprintf(`id: %s-more
url: %s
actions:
  - {id: get, risk: read, hidden: true, input: {properties: {}}}
  - {id: rename, input: $SCHEMA, before: get, undo: {action: remove, args: {title: /before/title}}}
  - {id: add, input: $SCHEMA, budget: {sum: {total: 10000}, seconds: 600}, undo: {action: remove, args: {title: /result/title}}}
  - {id: remove}
`, s.app, base+"/"+s.app), 4)
}

func (s shape) mcpManifest(base string) string {
	return s.fill(fmt.Sprintf("id: %s-mcp\nname: Shop\nmcp: {url: %q, protocol: \"2026-07-28\"}\nactions:\n", s.app, base+"/"+s.app+"/mcp"), 0)
}

func (s shape) fill(head string, actions int) string {
	lines := []string{head}
	for i := actions; i < s.actions; i++ {
		lines = append(lines, fmt.Sprintf("  - {id: find_%d, name: Find rows, description: Find the rows of one of the shop's tables., input: $SCHEMA, risk: read}\n", i))
	}
	return strings.ReplaceAll(strings.Join(lines, ""), "$SCHEMA", string(jsonval.Compact(jsonval.Value(rowsSchema))))
}

// serve adds the HTTP app and the MCP app, which answer at once.
func (s shape) serve(mux *http.ServeMux) {
	mux.HandleFunc("POST /"+s.app, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = w.Write(s.result)
	})
	server := mcp.NewServer(&mcp.Implementation{Name: s.app}, nil)
	for i := range s.actions {
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("find_", i), InputSchema: jsonval.Value(rowsSchema)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: s.result}, nil
			})
	}
	mux.Handle("/"+s.app+"/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
}
