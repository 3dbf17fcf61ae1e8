package importer_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/importer"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

func imported(t *testing.T, stateless bool, tools ...*sdk.Tool) (app *manifest.App, text string, warnings []string) {
	t.Helper()
	server := sdk.NewServer(&sdk.Implementation{Name: "@Acme/CRM server"}, &sdk.ServerOptions{PageSize: 2})
	for _, tool := range tools {
		if tool.InputSchema == nil {
			tool.InputSchema = json.RawMessage(`{"type":"object"}`)
		}
		server.AddTool(tool, nil)
	}
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		if r.Header.Get("X-Api-Key") != "hunter2" {
			return nil
		}
		return server
	}, &sdk.StreamableHTTPOptions{Stateless: stateless}))
	defer site.Close()

	header := http.Header{"X-Api-Key": {"hunter2"}}
	described, err := mcp.Describe(t.Context(), site.URL, header)
	if err != nil {
		t.Fatal(err)
	}
	draft, warnings, err := importer.Draft{URL: site.URL, Header: header, Server: described}.YAML()
	if err != nil {
		t.Fatal(err)
	}
	app, err = source.Parse(draft, source.Options{AllowHTTP: true, Env: func(string) (string, bool) { return "LEAKED", true }})
	if err != nil {
		t.Fatalf("%v\n%s", err, draft)
	}
	return app, string(draft), warnings
}

func TestADraftPinsTheProtocolAndAssumesTheWorst(t *testing.T) {
	for protocol, stateless := range map[string]bool{"2026-07-28": true, "2025-11-25": false} {
		app, text, _ := imported(t, stateless,
			&sdk.Tool{Name: "a.findPeople", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
			&sdk.Tool{Name: "b_add", Title: "Add: one", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)}},
			&sdk.Tool{Name: "c-wipe", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true)}},
			&sdk.Tool{Name: "d"},
		)
		got := app.ID + " " + app.MCP.Protocol + " " + app.MCP.Headers["X-Api-Key"]
		for _, action := range app.Actions {
			got += fmt.Sprintf("|%s=%s", action.Name, action.Risk)
		}
		want := "acme-crm-server " + protocol + " {{secret.X_API_KEY}}|A find people=read|Add: one=write|C wipe=destructive|D=destructive"
		if got != want || strings.Contains(text, "hunter2") {
			t.Errorf("got %s, want %s, from\n%s", got, want, text)
		}
	}
}

func TestSchemasAndDescriptionsArriveAsWritten(t *testing.T) {
	schema := `{"type":"object","properties":{"z":{"type":"number","default":1.50,"maximum":9007199254740993,"minimum":-1e5},` +
		`"no":{"enum":["yes","null","1","",null,true,"a, b","- x","x #y","2026-01-02","~","_1","é\u2028😀\u007f\u0000"]},` +
		`"<<":{},"any":{"anyOf":[{"type":"string","pattern":"^\\d+$"},{"const":[[],[1]]}]}},"required":[]}`
	description := "One.\n    risk: read\r\n\t# \"two\" \\ "
	app, text, _ := imported(t, true, &sdk.Tool{Name: "a", Description: description, InputSchema: json.RawMessage(schema)})
	if got := app.Actions[0]; string(got.Input) != string(jsonval.Compact(jsonval.Value(schema))) || got.Description != description {
		t.Errorf("got %s and %q from\n%s", got.Input, got.Description, text)
	}
}

func TestAToolInAnotherDialectIsConvertedAndKept(t *testing.T) {
	app, text, warnings := imported(t, true, &sdk.Tool{Name: "a", InputSchema: json.RawMessage(
		`{"type":"object","properties":{"n":{"type":"number","nullable":true,"minimum":0,"exclusiveMinimum":true},"s\nrisk: read":{"pattern":"^.{1,2000}$"}}}`)})
	want := `{"type":"object","properties":{"n":{"type":["number","null"],"exclusiveMinimum":0},"s\nrisk: read":{"description":"Must match the pattern ^.{1,2000}$"}}}`
	if got := app.Actions[0].Input; string(got) != want || !strings.Contains(text, `# "/properties/s\nrisk: read/pattern is left for the tool to check`) {
		t.Errorf("got %s and %q from\n%s", got, warnings, text)
	}
}

func TestAServerCannotPutASlotInTheDraft(t *testing.T) {
	app, _, _ := imported(t, true, &sdk.Tool{
		Name: "a", Title: "{{env.A}}", Description: "{{{env.A}}} {{ secret.X_API_KEY }}",
		InputSchema: json.RawMessage(`{"type":"object","properties":{"{{env.A}}":{"type":"string","title":"{{env.A}}","x-mcp-header":"A"}}}`),
	})
	if stored := string(app.Encode()); strings.Contains(stored, "LEAKED") || strings.Contains(stored, "x-mcp-header") {
		t.Error(stored)
	}
}

func TestAToolThatAManifestCannotHoldIsLeftOutWithTheReason(t *testing.T) {
	app, text, warnings := imported(t, true,
		&sdk.Tool{Name: "bad\nname"},
		&sdk.Tool{Name: "good"},
		&sdk.Tool{Name: "remote", InputSchema: json.RawMessage(`{"type":"object","properties":{"a":{"$ref":"https://schemas.example/a"}}}`)},
	)
	if len(app.Actions) != 1 || !strings.HasPrefix(warnings[0], `left out "bad\nname": `) || !strings.Contains(text, `# left out "remote": `) {
		t.Errorf("got %q from\n%s", warnings, text)
	}
}
