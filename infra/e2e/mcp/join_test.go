package mcp_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func TestAnIdenticalCallWithNoKeyJoinsOneThatIsPendingOrUnknown(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		app, user := w.App("shop", shop+"  - {id: pay, name: Pay, risk: destructive}\n"), w.User("u_1")
		call := func(user, tool, args string) world.Reply {
			return rpc(agentFor(w, user), "", "tools/call", `{"name":"shop__`+tool+`","arguments":`+args+`}`)
		}
		idOf := func(reply world.Reply) string { return invocationIn(reply.JSON("result"), "id") }

		spellings := []string{`{"a":1,"b":2}`, `{ "b": 2, "a": 1 }`}
		racing := world.AtOnce(8, func(i int) world.Reply { return call("u_1", "pay", spellings[i%2]) })
		card := user.Get("/v1/cards").WantEach("cards", "props/invocation_id", idOf(racing[0])).Text("cards/0/id")
		user.Respond(card, "accept").Want("state", "done")
		app.WantCalls("pay", 1)

		app.Answers("add", 200, `{"id":7}`)
		for range 3 { // each is settled, so the next is a new one
			call("u_1", "add", `{"price":1}`)
		}
		app.Answers("add", 500, ``)
		doubted := idOf(call("u_1", "add", `{"price":1}`))
		if again := call("u_1", "add", `{"price":1}`).Mentions("result/content/0/text", "nothing new ran"); idOf(again) != doubted {
			t.Errorf("%s did not join %s", idOf(again), doubted)
		}
		app.WantCalls("add", 4)

		call("u_2", "add", `{"price":1}`)
		call("u_1", "add", `{"price":2}`)
		w.Admin.Post("/v1/admin/invocations/"+doubted+"/resolve", world.Object{"state": "failed"}).OK()
		call("u_1", "add", `{"price":1}`)
		app.WantCalls("add", 7)
	})
}
