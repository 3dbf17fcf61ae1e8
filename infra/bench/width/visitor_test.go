package width

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/coder/websocket"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	meanThought     = 3 * time.Second
	stepsPerSession = 40
)

// visitor is one user of the demo's apps, and their agent. After an error it
// sends nothing until its next step.
type visitor struct {
	*tally
	id, conversation string
	agent, user      caller
	opened           chan string // cards, as the socket names them
	err              error
}

// visit holds one session after another until open ends.
func (v *visitor) visit(ctx, open context.Context) {
	for session := 0; think(open); session++ {
		v.conversation = fmt.Sprint("c_", session)
		v.session(ctx, open)
	}
}

func think(ctx context.Context) bool { return store.Sleep(ctx, rand.N(2*meanThought)) == nil }

func (v *visitor) session(ctx, open context.Context) {
	socket, _, err := websocket.Dial(ctx, v.send(ctx, "Socket ticket", v.user, "POST /v1/socket-tickets", nil).Text("url"), nil) //nolint:bodyclose // the connection owns it
	if err = errors.Join(v.err, err); err != nil {
		v.fail(err)
		v.err = nil
		return
	}
	defer func() { _ = socket.Close(websocket.StatusNormalClosure, "") }()
	go v.listen(ctx, socket)

	steps := []func(context.Context){v.add, v.add, v.addAndUndo, v.addAndUndo, v.search, v.readByMCP, v.review, v.publish, v.checkOut, v.fillForm}
	for n := rand.N(2 * stepsPerSession); n > 0 && think(open); n-- {
		if steps[rand.N(len(steps))](ctx); v.err != nil {
			v.fail(v.err)
			v.err = nil
		}
	}
}

func (v *visitor) listen(ctx context.Context, socket *websocket.Conn) {
	for {
		_, message, err := socket.Read(ctx)
		if err != nil {
			return // if that was early, the next card goes unheard
		}
		if v.pushes.Add(1); jsonval.String(jsonval.Get(message, "type")) == "card.opened" {
			v.opened <- jsonval.String(jsonval.Get(message, "card_id"))
		}
	}
}

func (v *visitor) send(ctx context.Context, name string, as caller, route string, body any) (r reply) {
	if v.err == nil {
		r, v.err = as.send(ctx, route, body)
		v.record(name, r.took)
	}
	return r
}

func (v *visitor) want(r reply, path, value string) reply {
	if v.err == nil {
		v.err = r.holds(path, value)
	}
	return r
}

func (v *visitor) invoke(ctx context.Context, app, action string, args object, state string) reply {
	return v.want(v.send(ctx, "Invoke", v.agent, "POST /v1/invocations", object{
		"user": v.id, "app": app, "action": action, "args": args, "conversation": v.conversation, "offered": []string{action, "remove_from_cart"},
	}), "state", state)
}

// answer waits to hear of the open card, reads it, thinks, and answers.
func (v *visitor) answer(ctx context.Context, answer object, state string) reply {
	if v.err != nil {
		return reply{}
	}
	select {
	case card := <-v.opened:
		v.want(v.send(ctx, "List cards", v.user, "GET /v1/cards", nil), "cards/0/id", card)
		think(ctx)
		return v.want(v.send(ctx, "Answer", v.user, "POST /v1/cards/"+card+"/respond", answer), "state", state)
	case <-time.After(time.Minute):
		v.err = errors.New("a card was not pushed within a minute")
		return reply{}
	}
}

func (v *visitor) addToCart(ctx context.Context) string {
	return v.invoke(ctx, "grocer", "add_to_cart", object{"product": "Oat Milk 1L", "quantity": 1}, "done").Text("id")
}

func (v *visitor) add(ctx context.Context) { v.addToCart(ctx) }

func (v *visitor) addAndUndo(ctx context.Context) {
	id := v.addToCart(ctx)
	think(ctx)
	v.want(v.send(ctx, "Undo", v.user, "POST /v1/invocations/"+id+"/undo", nil), "state", "undone")
}

func (v *visitor) search(ctx context.Context) {
	v.invoke(ctx, "grocer", "search_products", object{"query": "milk"}, "done")
}

func (v *visitor) readByMCP(ctx context.Context) {
	v.want(v.send(ctx, "MCP call", v.agent, "POST /v1/mcp", toolCall("grocer__view_cart", object{})).invocation(), "state", "done")
}

func (v *visitor) review(ctx context.Context) {
	v.send(ctx, "History", v.user, "GET /v1/invocations?conversation="+v.conversation, nil)
	v.send(ctx, "List cards", v.user, "GET /v1/cards?state=all", nil)
	v.send(ctx, "Catalogue", v.agent, "GET /v1/actions", nil)
}

func (v *visitor) publish(ctx context.Context) {
	id := v.invoke(ctx, "blog", "publish_post", object{"title": "Hello", "body": "A short post."}, "waiting").Text("id")
	action, state := "accept", "done"
	if rand.N(3) == 0 {
		action, state = "decline", "declined"
	}
	v.answer(ctx, object{"action": action}, state)
	v.want(v.send(ctx, "Read", v.agent, "GET /v1/invocations/"+id+"?wait=20", nil), "state", state)
}

func (v *visitor) checkOut(ctx context.Context) {
	v.addToCart(ctx)
	v.invoke(ctx, "grocer", "checkout", object{}, "waiting")
	v.answer(ctx, object{"action": "accept"}, "done")
}

func (v *visitor) fillForm(ctx context.Context) {
	v.invoke(ctx, "contacts", "import_contacts", object{}, "waiting")
	v.answer(ctx, object{"action": "accept"}, "waiting")
	v.answer(ctx, object{"action": "accept", "content": object{"workspace": "sales"}}, "done")
}
