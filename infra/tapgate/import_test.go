package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

const notesDescription = "../internal/openapi/testdata/notes.yaml"

func serveOnLoopback(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func mcpHandler(tools ...*sdk.Tool) http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "crm"}, nil)
	for _, tool := range tools {
		tool.InputSchema = map[string]string{"type": "object"}
		server.AddTool(tool, nil)
	}
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

// outcomeOf returns what the import printed, and then its error.
func outcomeOf(t *testing.T, command importCmd) string {
	var out strings.Builder
	if err := command.Run(t.Context(), &out); err != nil {
		fmt.Fprint(&out, "error: ", err)
	}
	return out.String()
}

func wantWords(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, want := range words {
		if unwanted, not := strings.CutPrefix(want, "!"); strings.Contains(got, unwanted) == not {
			t.Errorf("want %q in:\n%.3000s", want, got)
		}
	}
}

func TestImportTellsADescriptionFromAnMCPServer(t *testing.T) {
	elsewhere := serveOnLoopback(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed a redirect to another host") }))
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcpHandler(&sdk.Tool{Name: "list_leads"}, &sdk.Tool{Name: "drop_leads"}))
	mux.Handle("/moved.json", http.RedirectHandler("/api-docs", http.StatusFound))
	mux.Handle("/away.json", http.RedirectHandler(elsewhere+"/spec.json", http.StatusFound))
	mux.HandleFunc("GET /api-docs", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "hunter2" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, `{"openapi": "3.0.0", "paths": {"/leads": {"get": {}}}}`)
	})
	site, key := serveOnLoopback(t, mux), []string{"X-Key: hunter2"}

	wantWords(t, outcomeOf(t, importCmd{Source: notesDescription}), "id: edit_note", "!error:")
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/api-docs", Header: key}), site+"/leads", "!hunter2")
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/moved.json", Header: key}), site+"/leads")
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/away.json", Header: key}), "error: the description: it redirects to "+elsewhere)
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/api-docs"}), "error: as an MCP server", "403 Forbidden")
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/mcp", Only: []string{"list_*"}}), "id: list_leads", "!drop_leads", "!error:")
	wantWords(t, outcomeOf(t, importCmd{Source: site + "/mcp?set=all&api_key=hunter2", Only: []string{"list_*"}}), "set=all&api_key={{env.MCP_API_KEY}}", "!hunter2", "!error:")
	wantWords(t, outcomeOf(t, importCmd{Source: "example.com/mcp"}), "no such file", "https://")
}

func TestAnMCPDraftThatApplyWouldRefuseIsAnError(t *testing.T) {
	var many []*sdk.Tool
	for i := range 501 {
		many = append(many, &sdk.Tool{Name: fmt.Sprint("tool_", i)})
	}
	output := filepath.Join(t.TempDir(), "crm.yaml")
	wantWords(t, outcomeOf(t, importCmd{Source: serveOnLoopback(t, mcpHandler(many...)), Output: output}), "limit is 500", "--only")
	if _, err := os.Stat(output); err == nil {
		t.Error("the refused draft was written")
	}
	doubtful := mcpHandler(&sdk.Tool{Name: "send_money", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}})
	wantWords(t, outcomeOf(t, importCmd{Source: serveOnLoopback(t, doubtful)}), "id: send_money", "error: the draft is written", "unguarded:send_money")
}

func TestImportDraftsTheAccountOfAServerBehindOAuth(t *testing.T) {
	issuer := &oauth.Issuer{AuthMethod: "client_secret_basic"}
	issuer.URL = serveOnLoopback(t, issuer)
	issuer.Resource = serveOnLoopback(t, issuer.Protect(mcpHandler(&sdk.Tool{Name: "search"}), "contacts")) + "/mcp"
	command := importCmd{Source: issuer.Resource, show: func(address string) {
		must.Do(must.Get(http.Get(must.Get(oauth.Allow(address)).String())).Body.Close())
	}}
	wantWords(t, outcomeOf(t, command), "{{env.OAUTH_CLIENT_ID}}", "!error:")

	command.Deployment = "https://gate.example/"
	text := outcomeOf(t, command)
	app, client := must.Get(source.Parse([]byte(text), source.Options{AllowHTTP: true})), issuer.Clients()[2]
	account := app.Accounts[app.Action("search").Account]
	if account.ClientID != client.ClientID || account.Resource != issuer.Resource || client.RedirectURL != "https://gate.example/v1/connect/callback" {
		t.Errorf("the provider has %+v, and the draft is\n%s", client, text)
	}
	wantWords(t, text, "{{secret.OAUTH_CLIENT_SECRET}}", "!"+client.ClientSecret, "!Authorization")
}
