// Package mcpapp serves the tools of an MCP server, built on the official Go SDK,
// to Tapgate, and lets a tool ask the user a question with one call.
package mcpapp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

const (
	methodCall  = "tools/call"
	metaPreview = "tapgate/preview"
	// metaPreviewText is the _meta key under which Handler adds the preview's raw JSON,
	// whose numbers have not been rounded.
	metaPreviewText = "mcpapp/preview"
)

type rawRequestKey struct{}

// rawRequest is what Handler reads from the HTTP request before the MCP SDK decodes it.
type rawRequest struct {
	params  json.RawMessage
	refusal error // why the signature was refused, or nil
}

// Handler serves the server without sessions, with Questions added. Anyone may
// list its tools, as `tapgate import` does, but only Tapgate may call one.
func Handler(server *mcp.Server, secrets app.Secrets) http.Handler {
	server.AddReceivingMiddleware(verifyToolCalls, Questions)
	handler := mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true},
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := app.Verify(r, secrets)
		r = r.WithContext(context.WithValue(r.Context(), rawRequestKey{}, rawRequest{lookup(body, "params"), err}))
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, r)
	})
}

// verifyToolCalls refuses a tool call that Tapgate did not sign, or whose keys could
// be decoded as something other than what the user saw.
func verifyToolCalls(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != methodCall {
			return next(ctx, method, request)
		}
		raw, ok := ctx.Value(rawRequestKey{}).(rawRequest)
		if !ok {
			raw.refusal = errors.New("the call did not come through mcpapp.Handler")
		}
		if raw.refusal == nil {
			// A tool may read its arguments or its preview with encoding/json, which ignores case.
			raw.refusal = app.Decode(raw.params, new(json.RawMessage))
		}
		if raw.refusal != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: raw.refusal.Error()}
		}
		if preview := lookup(raw.params, "_meta", metaPreview); preview != nil {
			request.GetParams().GetMeta()[metaPreviewText] = preview
		}
		return next(ctx, method, request)
	}
}

// CallOf returns the user and the idempotency key of a tool call. Trust them only on
// a server behind Handler, which checks the signature.
func CallOf(request *mcp.CallToolRequest) *app.Call {
	meta := request.Params.Meta
	call := &app.Call{Action: request.Params.Name}
	call.InvocationID, _ = meta["tapgate/invocation_id"].(string)
	call.User, _ = meta["tapgate/user"].(string)
	call.Undo, _ = meta["tapgate/undo"].(bool)
	if text, ok := meta[metaPreviewText].(json.RawMessage); ok {
		call.Preview = text
	} else if preview, ok := meta[metaPreview]; ok {
		call.Preview, _ = json.Marshal(preview) // it was decoded from JSON
	}
	if request.Extra != nil {
		call.ReadHeader(request.Extra.Header)
	}
	return call
}
