package gosdk_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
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

type cleaner struct {
	t          *testing.T
	url        string
	rows, runs atomic.Int32
}

func newCleaner(t *testing.T) *cleaner {
	c := &cleaner{t: t}
	server := sdk.NewServer(&sdk.Implementation{Name: "cleaner"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "clean"}, func(ctx context.Context, request *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, any, error) {
		c.runs.Add(1)
		answer, err := mcpapp.Elicit[struct{ Keep int }](ctx, fmt.Sprintf("Delete %d rows?", c.rows.Load()), `{"type":"object","properties":{"keep":{"type":"integer","minimum":0}}}`)
		if err != nil {
			return nil, nil, err
		}
		visited, err := mcpapp.Visit(ctx, "Sign in", "https://id.example/")
		caller := mcpapp.CallOf(request)
		return nil, map[string]string{"told": fmt.Sprintln(answer.Content.Keep, visited, caller.User, caller.Key)}, err
	})
	site := httptest.NewServer(mcpapp.Handler(server, app.Secret(calltest.SigningSecret)))
	t.Cleanup(site.Close)
	c.url = site.URL
	return c
}

func (c *cleaner) answer(asked call.Outcome, content string) call.Outcome {
	request := calltest.Request(c.url, "clean", "{}")
	for _, question := range asked.Questions {
		request.Resume = &invocation.Resume{State: asked.State, Answers: map[string]invocation.QuestionAnswer{question.Key: {Action: "accept", Content: jsonval.Value(content)}}}
	}
	return mcp.New(true).Call(c.t.Context(), request)
}

func TestEarlierAnswersAreRememberedFromRoundToRound(t *testing.T) {
	c := newCleaner(t)
	second := c.answer(c.answer(call.Outcome{}, ""), `{"keep":2}`)
	if second.Status != call.Asking || second.Questions[0].URL != "https://id.example/" {
		t.Fatalf("got %+v", second)
	}
	if got := c.answer(second, ""); !strings.Contains(string(got.Result), "2 true u_1 key_1") {
		t.Errorf("got %+v", got)
	}
}

func TestAQuestionThatHasChangedIsAskedAgain(t *testing.T) {
	c := newCleaner(t)
	first := c.answer(call.Outcome{}, "")
	c.rows.Store(500)
	if got := c.answer(first, `{"keep":2}`); got.Status != call.Asking || got.Questions[0].Message != "Delete 500 rows?" {
		t.Errorf("got %+v", got)
	}
}

func TestAnAnswerThatBreaksTheSchemaIsAnError(t *testing.T) {
	c := newCleaner(t)
	if got := c.answer(c.answer(call.Outcome{}, ""), `{"keep":-1}`); got.Status != call.Failed || !strings.Contains(got.Error, "does not fit the form") {
		t.Errorf("got %+v", got)
	}
}

func TestAnyoneMayListButOnlyTapgateMayCall(t *testing.T) {
	c := newCleaner(t)
	if server, err := mcp.Describe(t.Context(), c.url, nil); err != nil || len(server.Tools) != 1 {
		t.Errorf("got %+v, %v", server, err)
	}
	request := calltest.Request(c.url, "clean", "{}")
	request.Secrets = calltest.Secrets{Signing: []string{"whsec_b3RoZXI="}}
	if got := mcp.New(true).Call(t.Context(), request); got.Status != call.Failed || !strings.Contains(got.Error, "not signed") || c.runs.Load() != 0 {
		t.Errorf("got %+v after %d runs", got, c.runs.Load())
	}
}
