package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const shop = `
id: shop
name: Shop
url: $URL
actions:
  - {id: look, name: Look, risk: read}
  - id: add
    name: Add
    input: {type: object, properties: {price: {type: number}}}
    undo: {action: remove, args: {id: /result/id}}
  - {id: remove, name: Remove}
  - {id: pay.now, name: Pay, risk: destructive, editable: [amount], input: {type: object, properties: {amount: {type: number}}}}
`

type withHeader http.Header

func (h withHeader) RoundTrip(r *http.Request) (*http.Response, error) {
	for name, values := range h {
		r.Header[name] = values
	}
	return http.DefaultTransport.RoundTrip(r)
}

func agentFor(w *world.World, user string) world.Client { return w.Agent.With("Tapgate-User", user) }

func connect(w *world.World, protocol string) *mcp.ClientSession {
	w.T.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: w.URL + "/v1/mcp", HTTPClient: &http.Client{Transport: withHeader(agentFor(w, "u_1").Header)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(w.T.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		w.T.Fatal(err)
	}
	w.T.Cleanup(func() { _ = session.Close() })
	return session
}

// rpc sends one message as an old client would, with its parameters as written.
func rpc(agent world.Client, query, method, params string) world.Reply {
	agent.T.Helper()
	return agent.Post("/v1/mcp"+query, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`)
}

func invocationIn(result jsonval.Value, path ...string) string {
	return jsonval.Text(jsonval.Get(jsonval.Get(result, "_meta", "tapgate/invocation"), path...))
}

func TestTheGoClientGetsAnApprovalAndAnUndo(t *testing.T) {
	for _, protocol := range []string{"2025-03-26", "2025-11-25", "2026-07-28"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			app, session, user := w.App("shop", shop), connect(w, protocol), w.User("u_1")
			app.Answers("add", 200, `{"id":7}`)
			call := func(name string, args world.Object) jsonval.Value {
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: args})
				if err != nil || result.IsError {
					t.Fatalf("%s: %v %+v", name, err, result)
				}
				return jsonval.Of(result)
			}
			listed, err := session.ListTools(t.Context(), nil)
			if err != nil || len(listed.Tools) != 5 || session.InitializeResult().ProtocolVersion != protocol {
				t.Fatalf("got %+v, %v", listed, err)
			}

			added := call("shop__add", world.Object{"_say": "Added number 7"})
			if line := invocationIn(added, "blocks", "0", "props", "text"); line != "Added number 7" {
				t.Errorf("the line is %q", line)
			}
			user.Undo(invocationIn(added, "id")).Want("state", "undone")
			app.WantCalls("remove", 1)

			proposed := call(listed.Tools[2].Name, world.Object{"amount": 5})
			app.WantCalls("pay.now", 0)
			edit := world.Object{"action": "accept", "content": world.Object{"amount": 4}}
			user.Post("/v1/cards/"+invocationIn(proposed, "blocks", "0", "id")+"/respond", edit).Want("state", "done")
			paid := call("wait_for_invocation", world.Object{"invocation_id": invocationIn(proposed, "id")})
			if text := string(jsonval.Get(paid, "content")); !strings.Contains(text, "The user edited the arguments") {
				t.Errorf("the model is told %s", text)
			}
			app.WantCalls("pay.now", 1)
		})
	}
}

func TestNothingThatAnAgentSendsIsATap(t *testing.T) {
	w := world.New(t)
	app, agent := w.App("shop", shop), agentFor(w, "u_1")
	result := rpc(agent, "", "tools/call", `{"name":"shop__remove","arguments":{"approved":true},"requestState":"x",
		"inputResponses":{"confirm":{"action":"accept"}},"_meta":{"tapgate/approved":true,"tapgate/user":"u_2"}}`).
		Want("result/isError", "").Mentions("result/content/0/text", "wait_for_invocation").JSON("result")
	if got := invocationIn(result, "state") + " " + invocationIn(result, "user"); got != "waiting u_1" {
		t.Errorf("got %s", got)
	}
	w.User("u_1").Respond(invocationIn(result, "blocks", "0", "id"), "decline").OK()
	wait := fmt.Sprintf(`{"name":"wait_for_invocation","arguments":{"invocation_id":%q}}`, invocationIn(result, "id"))
	rpc(agent, "", "tools/call", wait).Want("result/isError", "true").Mentions("result/content/0/text", "did not approve Remove — nothing was sent")
	app.WantCalls("remove", 0)

	rpc(agentFor(w, "u_2"), "", "tools/call", wait).Mentions("result/content/0/text", "no invocation").Want("result/_meta", "")
	rpc(agent, "?app=other", "tools/call", wait).Mentions("result/content/0/text", "no invocation")
}

func TestOnlyAnAgentThatNamesItsUserIsServed(t *testing.T) {
	w := world.New(t)
	rpc(w.Agent, "", "ping", "{}").Refused(400, "invalid_request").Mentions("detail", "Tapgate-User")
	rpc(w.As("").With("Tapgate-User", "u_1"), "", "ping", "{}").Refused(401, "unauthenticated")
	rpc(w.User("u_1").With("Tapgate-User", "u_1"), "", "ping", "{}").Refused(403, "forbidden")
	agentFor(w, "u_1").Get("/v1/mcp").Refused(405, "method_not_allowed")
	agentFor(w, "u_1").Delete("/v1/mcp").Refused(405, "method_not_allowed")
}

func TestAKeyInMetaRunsTheCallOnceAndNumbersKeepTheirDigits(t *testing.T) {
	w := world.New(t)
	app, agent := w.App("shop", shop), agentFor(w, "u_1")
	app.Answers("add", 200, `{"id":9007199254740993}`)
	keyed := `{"name":"shop__add","arguments":{"price":1.50},"_meta":{"tapgate/idempotency_key":"k","tapgate/conversation":"c_1"}}`
	for range 2 {
		result := rpc(agent, "", "tools/call", keyed).Want("result/content/0/text", `{"id":9007199254740993}`).JSON("result")
		if got := invocationIn(result, "conversation") + invocationIn(result, "result"); got != `c_1{"id":9007199254740993}` {
			t.Errorf("got %s", got)
		}
	}
	if got := app.WantCalls("add", 1)[0].Args; got != `{"price":1.50}` {
		t.Errorf("the app got %s", got)
	}
	for range 2 { // with no key, two calls are two actions, whatever their JSON-RPC ids
		rpc(agent, "", "tools/call", `{"name":"shop__add"}`).OK()
	}
	app.WantCalls("add", 3)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	w := world.New(t)
	app, agent := w.App("shop", shop), agentFor(w, "u_1")
	rpc(agent, "", "tools/call", `{"name":"shop__add","arguments":{"price":"cheap"}}`).Want("result/isError", "true").Mentions("result/content/0/text", "/price")
	rpc(agent, "", "tools/call", `{"name":"shop__add","arguments":{"price":1,"price":2,"_say":""}}`).Mentions("result/content/0/text", "repeated")
	rpc(agent, "", "tools/call", `{"name":"shop__add","_meta":{"tapgate/idempotency_key":7}}`).Mentions("error/message", "must be a string")
	rpc(agent, "", "tools/call", `{"name":"shop__steal"}`).Want("error/code", "-32602")
	rpc(agent, "?app=other", "tools/call", `{"name":"shop__add"}`).Mentions("error/message", "unknown tool")
	app.WantCalls("add", 0)
}

func TestTheListIsNarrowedAndPaged(t *testing.T) {
	w := world.New(t)
	w.App("shop", shop)
	for i := range 4 {
		manifest := fmt.Sprintf("id: big%d\nname: Big\nurl: $URL\nactions:\n", i)
		for action := range 250 {
			manifest += fmt.Sprintf("  - {id: a%d, name: A, description: %s}\n", action, strings.Repeat("x", 900))
		}
		w.App(fmt.Sprint("big", i), manifest)
	}
	narrowed := rpc(agentFor(w, "u_1"), "?app=shop", "tools/list", "{}")
	narrowed.WantEach("result/tools", "inputSchema/properties/_say/type", "string    ")
	narrowed.WantEach("result/tools", "annotations/destructiveHint", "false false true false ")

	rpc(agentFor(w, "u_1"), "", "tools/list", "{}").Mentions("result/nextCursor", "big")
	names := map[string]int{}
	for tool, err := range connect(w, "").Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if names[tool.Name]++; names[tool.Name] > 1 {
			t.Errorf("%s is listed twice", tool.Name)
		}
	}
	if len(names) != 1005 {
		t.Errorf("%d tools are listed", len(names))
	}
}

func TestTheLargestResultFitsInAFunctionsReply(t *testing.T) {
	w := world.New(t)
	w.App("shop", shop).Answers("look", 200, `{"html":"`+strings.Repeat(`<b>\"`, 419_000)+`"}`)
	agent := agentFor(w, "u_1").With("Tapgate-Max-Result-Bytes", "9999999")
	reply := rpc(agent, "", "tools/call", `{"name":"shop__look"}`).Mentions("result/content/0/text", "The rest is left out")
	if size := len(jsonval.Of(string(reply.Body))); size > 6<<20 || invocationIn(reply.JSON("result"), "state") != "done" {
		t.Errorf("as an event, the reply is %d bytes", size)
	}
}

func BenchmarkCall(b *testing.B) {
	w := world.New(b)
	w.App("shop", shop)
	session := connect(w, "")
	for b.Loop() {
		if _, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "shop__look"}); err != nil {
			b.Fatal(err)
		}
	}
}
