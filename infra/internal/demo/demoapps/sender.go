package demoapps

import (
	"context"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

const senderPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Contacts</title>
<main style="font: 1.1rem/1.5 system-ui, sans-serif; max-width: 30rem; margin: 15vh auto; padding: 0 1rem">
<h1>Verify your sender</h1>
<p>This page belongs to the Contacts app. A real one would ask here for what the agent must never see, such as a password.
<p>The demo needs nothing, so close it, and say on the card that you have finished.
</main>
</html>
`

// addVerifySender gives the contacts app a tool that raises a link card.
func addVerifySender(a *Apps, server *mcp.Server) {
	const path = Prefix + "contacts/verify"
	a.mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write([]byte(senderPage))
	})
	tool := &mcp.Tool{Name: "verify_sender", Description: "Send the user to verify their sender address.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		finished, err := mcpapp.Visit(ctx, "Verify your sender address with Contacts", a.config.URL+path)
		if err != nil {
			return nil, nil, err
		}
		if !finished {
			return nil, nil, errors.New("the user did not finish on the page")
		}
		notice := app.Notice("Back from Contacts", "A real app would now check that you finished. Nothing that you typed there reached the agent.")
		return &mcp.CallToolResult{Meta: notice}, map[string]bool{"finished": true}, nil
	})
}
