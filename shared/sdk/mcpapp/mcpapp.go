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
	// metaPreviewText is added by Handler: the preview with all of its digits.
	metaPreviewText = "mcpapp/preview"
)

type arrivalKey struct{}

// arrival is what Handler learned from a request's bytes.
type arrival struct {
	params  json.RawMessage
	refusal error // of its signature
}

// Handler serves the server without sessions, with Questions added. Anyone may
// list its tools, as `tapgate import` does, but only Tapgate may call one.
func Handler(server *mcp.Server, secrets app.Secrets) http.Handler {
	server.AddReceivingMiddleware(admit, Questions)
	handler := mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true},
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := app.Verify(r, secrets)
		r = r.WithContext(context.WithValue(r.Context(), arrivalKey{}, arrival{lookup(body, "params"), err}))
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, r)
	})
}

// admit lets a tool be called only as Tapgate signed the call and the user saw it.
func admit(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != methodCall {
			return next(ctx, method, request)
		}
		arrived, ok := ctx.Value(arrivalKey{}).(arrival)
		if !ok {
			arrived.refusal = errors.New("the call did not come through mcpapp.Handler")
		}
		if arrived.refusal == nil {
			// A tool may read its arguments or its preview with encoding/json, which ignores case.
			arrived.refusal = app.Decode(arrived.params, new(json.RawMessage))
		}
		if arrived.refusal != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: arrived.refusal.Error()}
		}
		if preview := lookup(arrived.params, "_meta", metaPreview); preview != nil {
			request.GetParams().GetMeta()[metaPreviewText] = json.RawMessage(preview)
		}
		return next(ctx, method, request)
	}
}

// CallOf says who a tool was called for, and under which key. Behind Handler it
// can be trusted.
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
