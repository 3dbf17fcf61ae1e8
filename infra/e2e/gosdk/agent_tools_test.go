package gosdk_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

type toolset struct {
	t      testing.TB
	byName map[string]agent.Tool
}

func (s *shop) tools(turn agent.Turn, without ...string) toolset {
	catalogue := slices.DeleteFunc(must(s.client.Catalogue(s.T.Context())), func(a agent.Action) bool { return slices.Contains(without, a.Action) })
	set := toolset{s.T, map[string]agent.Tool{}}
	for _, tool := range s.client.Tools(catalogue, turn) {
		set.byName[tool.Name] = tool
	}
	return set
}

func (s toolset) call(name, id, args string) agent.Outcome {
	return s.byName[name].Call(s.t.Context(), id, json.RawMessage(args))
}

var drawsLine = []string{"action_done"}

func TestAToolFillsInTheTurnAndPartsTheReply(t *testing.T) {
	s := newShop(t, 0)
	var shown []agent.Block
	tools := s.tools(agent.Turn{
		User: "u_1", Conversation: "c_1", ID: "t_1", Project: "p_1", Locale: "de", Blocks: drawsLine,
		OnBlocks: func(blocks []agent.Block, _ *agent.Invocation) { shown = blocks },
	})
	outcome := tools.call("shop__add", "call_1", `{"item": "tea", "amount": 9007199254740993, "_say": "Für 1,50 € hinzugefügt"}`)

	want(t, outcome.Text, `{"state":"done","message":"Add is done.","result":{"id":9007199254740993,"total":1.50}}`)
	want(t, outcome.IsError, false)
	want(t, shown[0].FallbackText, "Shop: Add. Für 1,50 € hinzugefügt")
	got := outcome.Invocation
	want(t, got.AppName+": "+got.Summary, "Shop: Add")
	want(t, got.Conversation+got.Turn+got.Project, "c_1t_1p_1")
	want(t, s.app.WantCalls("add", 1)[0].Args, `{"amount":9007199254740993,"item":"tea"}`)

	tools.call("shop__echo", "call_2", `{"_say": "its own"}`)
	want(t, s.app.WantCalls("echo", 1)[0].Args, `{"_say":"its own"}`)
	want(t, tools.call("shop__look", "call_3", ``).IsError, false)
}

func TestToolsHaveTheSchemasThatMCPLists(t *testing.T) {
	s := newShop(t, 0)
	tools := s.tools(agent.Turn{User: "u_1"})
	listed := s.Agent.With("Tapgate-User", "u_1").Post("/v1/mcp", world.Object{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).OK()
	names, schemas := listed.Each("result/tools", "name"), listed.Each("result/tools", "inputSchema")
	want(t, len(tools.byName), len(names))
	for i, name := range names {
		input := jsonval.Value(tools.byName[name].Input)
		want(t, string(jsonval.Canonical(input)), string(jsonval.Canonical(jsonval.Value(schemas[i]))))
	}
	wantIn(t, string(tools.byName["shop__add"].Input), `{"item":{"type":"string"},"amount":{"type":"number"},"_say":`)
}

func TestAToolAsksWhereTheUserCouldNotUndo(t *testing.T) {
	s := newShop(t, 0)
	s.client = s.client.WithBlocks("action_done") // only the turn speaks for this user's build
	undeclared := s.tools(agent.Turn{User: "u_1", Wait: -1})
	noInverse := s.tools(agent.Turn{User: "u_1", Wait: -1, Blocks: drawsLine}, "remove")
	want(t, undeclared.call("shop__add", "call_1", `{"item": "tea"}`).Invocation.State, agent.Waiting)
	want(t, noInverse.call("shop__add", "call_2", `{"item": "tea"}`).Invocation.State, agent.Waiting)
	want(t, strings.Contains(string(noInverse.byName["shop__add"].Input), "_say"), false)
	s.app.WantCalls("add", 0)
}

func TestTheHostGetsTheCardBeforeTheCallWaits(t *testing.T) {
	for answer, told := range map[string]string{
		`{"action": "accept", "content": {"amount": 4.50}}`: `"args":{"amount":4.50}`,
		`{"action": "decline", "reason": "Too much"}`:       "nothing was sent. Their reason: Too much",
	} {
		s := newShop(t, 0)
		var states []agent.State
		tools := s.tools(agent.Turn{User: "u_1", Wait: time.Hour, OnBlocks: func(blocks []agent.Block, invocation *agent.Invocation) {
			if states = append(states, invocation.State); invocation.Pending() {
				s.User("u_1").Post("/v1/cards/"+blocks[0].ID+"/respond", answer).OK()
			}
		}})
		outcome := tools.call("shop__pay", "call_1", `{"amount": 5}`)
		wantIn(t, outcome.Text, told)
		want(t, fmt.Sprint(states), "[waiting "+string(outcome.Invocation.State)+"]")
		want(t, outcome.IsError, len(s.app.Calls("pay")) == 0)
	}
}

func TestTheModelCanWaitForItsOwnUsersCallsAlone(t *testing.T) {
	s := newShop(t, 0)
	tools := s.tools(agent.Turn{User: "u_1", Wait: 50 * time.Millisecond})
	asked := tools.call("shop__pay", "call_1", `{}`)
	wantIn(t, asked.Text, "call wait_for_invocation")
	want(t, asked.IsError || asked.Err != nil, false)
	args := `{"invocation_id": "` + jsonval.String(jsonval.Get(jsonval.Value(asked.Text), "invocation_id")) + `"}`

	stranger := s.tools(agent.Turn{User: "u_2"})
	want(t, stranger.call("wait_for_invocation", "call_2", args).Text, stranger.call("wait_for_invocation", "call_3", `{"invocation_id": "inv_none"}`).Text)

	want(t, tools.call("shop__pay", "call_4", `{}`).Invocation.ID, asked.Invocation.ID)
	s.User("u_1").Respond(asked.Invocation.Blocks[0].ID, "accept").OK()
	wantIn(t, tools.call("wait_for_invocation", "call_5", args).Text, `"state":"done"`)
	want(t, tools.call("shop__pay", "call_6", `{}`).Invocation.State, agent.Waiting)
}

func TestAModelsRepeatOfAnUnknownCallIsNoSecondRun(t *testing.T) {
	s := newShop(t, 1)
	tools := s.tools(agent.Turn{User: "u_1", Blocks: drawsLine})
	s.network.loses(1, http.MethodPost)
	wantIn(t, tools.call("shop__add", "call_1", `{"item": "tea", "amount": 1}`).Text, "may or may not have happened")
	for range 2 { // the second is a framework's replay
		wantIn(t, tools.call("shop__add", "call_2", `{"amount": 1, "item": "tea", "_say": "Again"}`).Text, `"state":"done"`)
	}
	s.app.WantCalls("add", 1)

	// Now that the model has heard, the same call means another.
	s.app.Answers("add", http.StatusBadGateway, "")
	for _, id := range []string{"call_3", "call_4"} {
		want(t, tools.call("shop__add", id, `{"item": "tea", "amount": 1}`).Invocation.State, agent.Unknown)
	}
	s.app.WantCalls("add", 2)
}

func TestTheModelIsToldWhyACallWasRefused(t *testing.T) {
	s := newShop(t, 0)
	tools := s.tools(agent.Turn{User: "u_1", Blocks: drawsLine})
	for args, told := range map[string]string{`{"item": 5}`: `"pointer":"/item"`, `{"item": `: "not JSON", `[]`: "must be an object"} {
		outcome := tools.call("shop__add", "call_1", args)
		wantIn(t, outcome.Text, told)
		want(t, outcome.IsError && outcome.Err.Code == "invalid_args", true)
	}
	s.app.WantCalls("add", 0)
}
