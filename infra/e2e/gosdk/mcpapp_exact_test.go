package gosdk_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/app"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

const paymentForm = `{"type":"object","properties":{
	"workspace":{"type":"string"},"account":{"type":"integer"},"amount":{"type":"number","maximum":100}}}`

// newBank serves a tool that asks twice, so that its first answer travels in the request state.
func newBank() *sdk.Server {
	type payment struct {
		Workspace string
		Account   int64
		Amount    json.Number
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "bank"}, nil)
	tool := &sdk.Tool{Name: "pay", InputSchema: json.RawMessage(`{"type":"object"}`)}
	sdk.AddTool(server, tool, func(ctx context.Context, request *sdk.CallToolRequest, _ any) (*sdk.CallToolResult, any, error) {
		answer, err := mcpapp.Elicit[payment](ctx, "Pay whom?", paymentForm)
		if err != nil {
			return nil, nil, err
		}
		_, err = mcpapp.Visit(ctx, "Sign in", "https://id.example/")
		return nil, map[string]string{"paid": fmt.Sprint(answer.Content, string(mcpapp.CallOf(request).Preview))}, err
	})
	return server
}

// pay answers every question with the content, and returns the result or the error.
func pay(t *testing.T, handler http.Handler, args, preview, content string) string {
	site := httptest.NewServer(handler)
	defer site.Close()
	request := calltest.Request(site.URL, "pay", args)
	request.Preview = jsonval.Value(preview)
	for {
		outcome := mcp.New(true).Call(t.Context(), request)
		if outcome.Status != call.Asking {
			return fmt.Sprintf("%s %s%s", outcome.Status, string(outcome.Result), outcome.Error)
		}
		answers := map[string]invocation.QuestionAnswer{outcome.Questions[0].Key: {Action: "accept", Content: jsonval.Value(content)}}
		request.Resume = &invocation.Resume{State: outcome.State, Answers: answers}
	}
}

func TestAToolGetsWhatTheUserSawOrDoesNotRun(t *testing.T) {
	handler := mcpapp.Handler(newBank(), app.Secret(calltest.SigningSecret))
	for _, c := range []struct{ args, preview, content, status, told string }{
		{`{}`, ``, `{"workspace":"sales","account":1234567890123456789,"amount":1.50}`, "done", "{sales 1234567890123456789 1.50}"},
		{`{}`, ``, `{"account":2.0e1}`, "done", "{ 20 }"},
		{`{}`, `[9007199254740993,1.50]`, ``, "done", "[9007199254740993,1.50]"},
		{`{}`, ``, `{"account":12345678901234567890}`, "failed", "does not fit the form"},
		{`{}`, ``, `{"amount":5,"Amount":5000}`, "failed", "/Amount"},
		{`{}`, ``, `{"Amount":5000}`, "failed", "/Amount"},
		{`{"payment":{"amount":5,"Amount":5000}}`, ``, `{}`, "failed", "/arguments/payment/Amount"},
		{`{}`, `{"total":5,"Total":5000}`, `{}`, "failed", "/Total"},
	} {
		if got := pay(t, handler, c.args, c.preview, c.content); !strings.HasPrefix(got, c.status) || !strings.Contains(got, c.told) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestWithoutHandlerALongNumberIsRefusedAndNotRounded(t *testing.T) {
	server := newBank()
	server.AddReceivingMiddleware(mcpapp.Questions)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	for content, told := range map[string]string{
		`{"account":9007199254740991}`:    "{ 9007199254740991 }",
		`{"account":1234567890123456789}`: "too long to be read exactly",
		`{"amount":5,"Amount":5000}`:      "differs in case",
	} {
		if got := pay(t, handler, `{}`, ``, content); !strings.Contains(got, told) {
			t.Errorf("%s: got %s", content, got)
		}
	}
}
