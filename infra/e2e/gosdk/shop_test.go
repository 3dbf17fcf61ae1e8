// Package gosdk_test runs the Go SDKs against the real server. These tests are here,
// and not beside the SDKs, because `go mod tidy` follows a dependency's tests: there
// they would put all of the server's requirements in every user's go.sum.
package gosdk_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

const shopManifest = `
id: shop
name: Shop
url: $URL
actions:
  - {id: look, name: Look, risk: read}
  - id: add
    name: Add
    input: {type: object, properties: {item: {type: string}, amount: {type: number}}, required: [item]}
    undo: {action: remove, args: {id: /result/id}}
  - {id: remove, name: Remove}
  - id: echo
    name: Echo
    input: {type: object, properties: {_say: {type: string}}}
    undo: {action: remove, args: {id: /result/id}}
  - id: pay
    name: Pay
    risk: destructive
    input: {type: object, properties: {amount: {type: number}}}
    editable: [amount]
  - id: print
    name: Print
    input: {type: object, properties: {page: {type: string, format: file}}}
`

// shop is a real server with one app, and a client whose network can be made to fail.
type shop struct {
	*world.World
	app     *world.App
	client  *agent.Client
	network *network
}

func newShop(t *testing.T, attempts int) *shop { return shopIn(world.New(t), attempts) }

func shopIn(w *world.World, attempts int) *shop {
	s := &shop{World: w, network: &network{}}
	s.app = s.App("shop", shopManifest)
	s.app.Answers("add", http.StatusOK, `{"id": 9007199254740993, "total": 1.50}`)
	s.client = must(agent.New(agent.Config{URL: s.URL + "/", Key: s.AgentKey + "\n", Attempts: attempts, Transport: s.network}))
	return s
}

func (s *shop) propose(key, action, args string) *agent.Invocation {
	return must(s.client.Invoke(s.T.Context(), proposal(key, action, args)))
}

func proposal(key, action, args string) agent.Proposal {
	return agent.Proposal{Key: key, User: "u_1", App: "shop", Action: action, Args: json.RawMessage(args), Offered: []string{"remove"}}
}

// network loses the replies to the next requests of one method, after the server has acted on them.
type network struct {
	lose   atomic.Int32
	method string
	before func(*http.Request)
}

func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	if n.before != nil {
		n.before(r)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && r.Method == n.method && n.lose.Add(-1) >= 0 {
		_ = response.Body.Close()
		return nil, io.ErrUnexpectedEOF
	}
	return response, err
}

func (n *network) loses(replies int32, method string) {
	n.method = method
	n.lose.Store(replies)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want[T comparable](t testing.TB, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("got %v, want %v", got, wanted)
	}
}

func wantIn(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%s\ndoes not hold %s", text, part)
	}
}

func wantCode(t testing.TB, err error, code string) agent.Error {
	t.Helper()
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok || failure.Code != code {
		t.Fatalf("got the error %v, want %s", err, code)
	}
	return *failure
}
