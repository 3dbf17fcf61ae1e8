package live_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

func TestTheWorkerRunsALongActionAndItsInverseOnce(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		host := newHost(s.World, "host")
		agent := s.Agent.With("Idempotency-Key", "call_1")
		id := world.AtOnce(16, func(int) world.Reply { return agent.Invoke(proposal("build")) })[0].OK().Text("id")
		host.want("invocation.finished", id, "state", "done", "deferred", "true", "idempotency_key", "call_1")

		world.AtOnce(16, func(int) world.Reply { return s.ada.Undo(id) })
		host.want("invocation.undone", id)
		s.ada.Undo(id).Want("state", "undone")

		s.Advance(time.Hour)
		s.Restart()
		s.outcome(s.propose("build").Text("id")).Want("state", "done")
		s.app.WantCalls("build", 2)
		s.app.WantCalls("raze", 1)
	})
}

func TestALongActionRunsBeyondARequestsTime(t *testing.T) {
	t.Parallel()
	s := newShop(world.New(t))
	s.app.On("build", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(31 * time.Second)
		w.Write([]byte(`{"built": 1}`))
	})
	host := newHost(s.World, "host")
	id := s.propose("build").Want("state", "ready").Text("id")
	host.want("invocation.finished", id, "state", "done")
	s.outcome(id).Want("result/built", "1")
	s.app.WantCalls("build", 1)
}

func TestOneLongActionHoldsUpNoOther(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		arrived, _ := s.app.Stalls("build")
		s.propose("build")
		<-arrived
		s.outcome(s.propose("build").Text("id")).Want("state", "done")
	})
}

func TestDeadlinesAnnounceThemselves(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		host, page := newHost(s.World, "host"), listen(s.ada)
		asked, unclaimed := s.propose("pay"), s.propose("print").Want("state", "ready").Text("id")

		s.Advance(10 * time.Minute)
		host.want("invocation.finished", unclaimed, "state", "expired", "deferred", "true")
		s.ada.Get("/v1/cards").WantEach("cards", "id", asked.Card())

		s.Advance(50 * time.Minute)
		host.want("card.closed", asked.Text("id"), "state", "expired", "card_id", asked.Card())
		host.want("invocation.finished", asked.Text("id"), "state", "expired", "deferred", "true")
		page.await("card.closed " + asked.Card())
		s.app.WantCalls("pay", 0)
	})
}

func TestALapsedLeaseAnnouncesItselfAndThenItsLateOutcome(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		host := newHost(s.World, "host")
		arrived, release := s.app.Stalls("build")
		id := s.propose("build").Text("id")
		<-arrived
		s.Advance(606 * time.Second)
		unknown := host.want("invocation.finished", id, "state", "unknown", "deferred", "true")

		release()
		if late := host.nth(2, "invocation.finished", id); late.text("data/state") != "done" || late.id == unknown.id {
			t.Errorf("after %s (%s) came %s (%s)", unknown.body, unknown.id, late.body, late.id)
		}
		s.app.WantCalls("build", 1)
	})
}

func TestTimersSurviveARestart(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		host := newHost(s.World, "host")
		id := s.propose("pay").Text("id")
		host.want("card.opened", id)
		s.Eventually("the delivery is logged", func() bool { return strings.Contains(s.Log(), `"status":204`) })
		s.Restart()
		s.Advance(time.Hour)
		host.want("invocation.finished", id, "state", "expired")
		if n := len(host.all("card.opened", id)); n != 1 {
			t.Errorf("card.opened came %d times", n)
		}
	})
}

func TestStoppingEndsACallAsUnknown(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		host, page := newHost(s.World, "host"), listen(s.ada)
		arrived, _ := s.app.Stalls("build")
		id := s.propose("build").Text("id")
		<-arrived
		s.Restart()
		page.await("")

		s.Agent.Get("/v1/invocations/"+id).Want("state", "unknown")
		host.want("invocation.finished", id, "state", "unknown")
		s.app.WantCalls("build", 1)
	})
}

func TestStoppingClosesAHeldForm(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		server := mcp.NewServer(&mcp.Implementation{Name: "asker"}, nil)
		server.AddReceivingMiddleware(mcpapp.Questions)
		mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			_, err := mcpapp.Elicit[object](ctx, "Which?", `{"type": "object", "properties": {"team": {"type": "string"}}}`)
			return nil, nil, err
		})
		site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
		t.Cleanup(func() { site.CloseClientConnections(); site.Close() })
		s.Admin.Put("/v1/admin/apps/asker", object{
			"id": "asker", "name": "Asker", "mcp": object{"url": site.URL, "protocol": "2025-11-25"},
			"actions": []object{{"id": "ask", "name": "Ask", "risk": "read"}},
		}).OK()
		host := newHost(s.World, "host")
		id := s.propose("ask", object{"app": "asker"}).Text("id")
		card := host.want("card.opened", id, "deferred", "true").text("data/card_id")

		s.Restart()
		s.ada.Get("/v1/cards").Want("cards", "[]")
		s.ada.Respond(card, "accept").Refused(410, "card_expired")
		host.want("card.closed", id, "card_id", card)
		host.want("invocation.finished", id, "state", "failed") // it only reads
	})
}
