package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

const form = `{"type":"object","required":["team"],"properties":{
	"team":{"type":"string","enum":["a","b","c"],"enumNames":["Sales","Support","Ops"]},
	"rate":{"type":"number"},
	"notify":{"type":"boolean","default":true}}}`

// asker is an app whose tool `ask` shows its argument `form`, `rounds` times.
type asker struct {
	*world.World
	user            world.Client
	finished, wiped atomic.Int32
	down            atomic.Bool
}

type askArgs struct {
	Form   string `json:"form"`
	Rounds int    `json:"rounds"`
}

func (a *asker) ask(ctx context.Context, _ *mcp.CallToolRequest, args askArgs) (*mcp.CallToolResult, any, error) {
	var told []string
	for round := range args.Rounds {
		answer, err := mcpapp.Elicit[json.RawMessage](ctx, fmt.Sprint("Round ", round+1), args.Form)
		if err != nil {
			return nil, nil, err
		}
		told = append(told, answer.Action+string(answer.Content))
	}
	a.finished.Add(1)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Join(told, " ")}}}, nil, nil
}

// onEachRevision runs a test with a parked call and with a held one, on both stores.
func onEachRevision(t *testing.T, test func(*testing.T, *asker)) {
	for _, protocol := range []string{"2026-07-28", "2025-11-25"} {
		t.Run(protocol, func(t *testing.T) { onRevision(t, protocol, test) })
	}
}

func onRevision(t *testing.T, protocol string, test func(*testing.T, *asker)) {
	world.Each(t, func(t *testing.T, w *world.World) {
		a := &asker{World: w, user: w.User("u_1")}
		server := mcp.NewServer(&mcp.Implementation{Name: "asker"}, nil)
		server.AddReceivingMiddleware(mcpapp.Questions)
		mcp.AddTool(server, &mcp.Tool{Name: "ask"}, a.ask)
		mcp.AddTool(server, &mcp.Tool{Name: "note"}, a.ask)
		mcp.AddTool(server, &mcp.Tool{Name: "wipe", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true)}},
			func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				a.wiped.Add(1)
				return nil, nil, nil
			})
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: protocol > "2026"})
		site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if a.down.Load() {
				out.WriteHeader(http.StatusBadGateway)
			} else {
				handler.ServeHTTP(out, r)
			}
		}))
		t.Cleanup(func() { site.CloseClientConnections(); site.Close() })
		w.Admin.Put("/v1/admin/apps/asker", world.Object{
			"id": "asker", "name": "Asker", "mcp": world.Object{"url": site.URL, "protocol": protocol},
			"actions": []world.Object{
				{"id": "ask", "name": "Ask", "risk": "read"}, {"id": "wipe", "name": "Wipe", "risk": "read"},
				{"id": "note", "name": "Note", "undo": world.Object{"action": "wipe", "args": world.Object{}}},
			},
		}).OK()
		test(t, a)
	})
}

func (a *asker) start(schema string, rounds int) string {
	a.T.Helper()
	return a.Agent.Invoke(world.Object{"user": "u_1", "app": "asker", "action": "ask", "args": askArgs{schema, rounds}}).OK().Text("id")
}

// settled waits until nothing moves without the user.
func (a *asker) settled(id string) (reply world.Reply) {
	a.T.Helper()
	a.Eventually("the call stops", func() bool {
		reply = a.Agent.Get("/v1/invocations/" + id).OK()
		return reply.Text("state") != "ready" && reply.Text("state") != "running"
	})
	return reply
}

func (a *asker) send(card, content string) world.Reply {
	a.T.Helper()
	return a.user.Post("/v1/cards/"+card+"/respond", world.Object{"action": "accept", "content": jsonval.Value(content)})
}

func (a *asker) wantTold(id, told string, finished int32) {
	a.T.Helper()
	a.settled(id).Want("state", "done").Want("result/content/0/text", told)
	if got := a.finished.Load(); got != finished {
		a.T.Errorf("the tool finished %d times, want %d", got, finished)
	}
}

func TestTheTapOnUndoIsAnsweredWithItsOutcome(t *testing.T) {
	onEachRevision(t, func(t *testing.T, a *asker) {
		id := a.Agent.Invoke(world.Object{"user": "u_1", "app": "asker", "action": "note", "args": askArgs{}, "offered": []string{"wipe"}}).Text("id")
		a.settled(id).Want("undo/state", "available")
		a.user.Undo(id).Want("state", "undone")
		if got := a.wiped.Load(); got != 1 {
			t.Errorf("the inverse ran %d times", got)
		}
	})
}

func TestFiveMinutesOverAFormOnAFifteenSecondTool(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 1)
		card := a.settled(id).Card()
		a.Advance(5 * time.Minute)
		a.send(card, `{"team":"b","rate":"1.05"}`).OK()
		a.wantTold(id, `accept{"notify":true,"rate":1.05,"team":"b"}`, 1)
	})
}

func TestAFormAnsweredAfterASiblingFinishedDoesNotRunTheSiblingAgain(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id, sibling := a.start(form, 1), a.start(form, 0)
		a.wantTold(sibling, "", 1)
		a.user.Respond(a.settled(id).Card(), "decline").OK()
		a.wantTold(id, "decline", 2)
	})
}

func TestAFormAcceptedWithNoContentTakesDefaultsAndChecksWhatIsRequired(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 1)
		card := a.settled(id).Card()
		a.user.Respond(card, "accept").Refused(422, "invalid_content").Mentions("errors/0/pointer", "team")
		a.send(card, `{"team":"Sales","rate":"x"}`).Refused(422, "invalid_content").WantEach("errors", "pointer", "/team /rate")
		a.user.Respond(card, "cancel").OK()
		a.wantTold(id, "cancel", 1)

		id = a.start(strings.Replace(form, `"required":["team"],`, "", 1), 1)
		a.user.Respond(a.settled(id).Card(), "accept").OK()
		a.wantTold(id, `accept{"notify":true}`, 2)
	})
}

func TestShortEnumNamesMislabelNothing(t *testing.T) {
	onEachRevision(t, func(t *testing.T, a *asker) {
		short := strings.Replace(form, `,"Ops"`, "", 1)
		asked := a.settled(a.start(short, 1)).WantEach("blocks/0/props/fields", "name", "team rate notify")
		asked.WantEach("blocks/0/props/fields/0/options", "value", "a b c")
		if labels := strings.Join(asked.Each("blocks/0/props/fields/0/options", "label"), " "); labels != "Sales Support c" && labels != "a b c" {
			t.Errorf("the labels are %s", labels)
		}
	})
}

func TestEachAnswerOfSeveralRoundsIsDeliveredOnce(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 3)
		for round, team := range []string{"c", "a", "b"} {
			card := a.settled(id).Want(fmt.Sprintf("blocks/%d/props/title", round), fmt.Sprint("Round ", round+1)).Card()
			for _, reply := range world.AtOnce(8, func(int) world.Reply { return a.send(card, `{"notify":false,"team":"`+team+`"}`) }) {
				reply.OK()
			}
		}
		a.wantTold(id, `accept{"notify":false,"team":"c"} accept{"notify":false,"team":"a"} accept{"notify":false,"team":"b"}`, 1)
	})
}

func TestAnEleventhRoundAndANestedFormAreRefusedByName(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 11)
		for range 10 {
			a.user.Respond(a.settled(id).Card(), "decline").OK()
		}
		a.settled(id).Want("state", "failed").Mentions("error", "10 rounds")
		a.settled(a.start(`{"type":"object","properties":{"address":{"type":"object"}}}`, 1)).Want("state", "failed").Mentions("error", "address")
	})
}

func TestAFormThatTimesOutIsCancelled(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 1)
		card := a.settled(id).Card()
		expires, _ := time.Parse(time.RFC3339, a.user.Get("/v1/cards/"+card).Text("props/expires_at"))
		a.Advance(time.Until(expires).Truncate(time.Second) + time.Second)
		a.send(card, `{"team":"a"}`).Refused(410, "card_expired")
		a.Eventually("the tool is told", func() bool { return a.finished.Load() == 1 })
		a.wantTold(id, "cancel", 1)
	})
}

func TestAToolThatCallsItselfDestructiveAsksWhateverItsManifestSays(t *testing.T) {
	onEachRevision(t, func(t *testing.T, a *asker) {
		id := a.Agent.Invoke(world.Object{"user": "u_1", "app": "asker", "action": "wipe"}).OK().Text("id")
		card := a.settled(id).Want("blocks/0/type", "confirm_card").Want("blocks/0/props/risk", "destructive").Card()
		before := a.wiped.Load()
		a.user.Respond(card, "accept").OK()
		if a.settled(id).Want("state", "done"); before != 0 || a.wiped.Load() != 1 {
			t.Errorf("it ran %d times before the tap, and %d in all", before, a.wiped.Load())
		}
	})
}
