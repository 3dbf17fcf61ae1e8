// Package truth_test holds what the user and the model are told to what ran, against APIs,
// models and providers that were not written for Tapgate.
package truth_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

type (
	object = world.Object
	raw    = jsonval.Value
)

// api is a REST API behind the app "api", with Ada as its user.
type api struct {
	*world.World
	ada  world.Client
	site *httptest.Server

	mu       sync.Mutex
	requests []request
	handlers map[string]http.HandlerFunc
}

// request is what the API received. Line is as in "DELETE /notes/7".
type request struct {
	Line, Body string
	Header     http.Header
}

// eachAPI runs a test on both stores. In the actions, $URL is the API's address.
func eachAPI(t *testing.T, actions string, test func(*testing.T, *api)) {
	t.Helper()
	t.Parallel()
	world.Each(t, func(t *testing.T, w *world.World) {
		a := &api{World: w, ada: w.User("ada"), handlers: map[string]http.HandlerFunc{}}
		a.site = httptest.NewServer(a)
		t.Cleanup(func() { a.site.Close() })
		a.apply(actions).OK()
		test(t, a)
	})
}

func (a *api) apply(actions string) world.Reply {
	a.T.Helper()
	manifest := "id: api\nname: Acme\nactions:" + strings.ReplaceAll(actions, "$URL", a.site.URL)
	return a.Admin.With("Content-Type", "application/yaml").Put("/v1/admin/apps/api", manifest)
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	a.mu.Lock()
	if r.URL.Path != "/token" {
		a.requests = append(a.requests, request{r.Method + " " + r.RequestURI, string(body), r.Header})
	}
	handler := a.handlers[r.Method+" "+r.URL.Path]
	a.mu.Unlock()
	if handler != nil {
		handler(w, r)
	} else {
		_, _ = io.WriteString(w, `{"id":7}`)
	}
}

func (a *api) on(route string, handler http.HandlerFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.handlers[route] = handler
}

func (a *api) answers(route string, status int, body string) {
	a.on(route, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// wantRequests stops the test unless the API has received just these since it was last asked.
func (a *api) wantRequests(lines ...string) []request {
	a.T.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	got := a.requests
	if a.requests = nil; !slices.EqualFunc(got, lines, func(r request, line string) bool { return r.Line == line }) {
		a.T.Fatalf("the API got %v, want %q", got, lines)
	}
	return got
}

// proposal offers the inverse "undo". The changes replace its keys.
func proposal(action, args string, changes ...object) object {
	p := object{"user": "ada", "app": "api", "action": action, "args": raw(args), "offered": []string{"undo"}}
	for _, change := range changes {
		maps.Copy(p, change)
	}
	return p
}

func (a *api) invoke(action, args string, changes ...object) world.Reply {
	a.T.Helper()
	return a.Agent.Invoke(proposal(action, args, changes...))
}

func (a *api) read(invocation world.Reply) world.Reply {
	a.T.Helper()
	return a.Agent.Get("/v1/invocations/" + invocation.Text("id")).OK()
}

// reaches waits until the invocation has the value at the path.
func (a *api) reaches(invocation world.Reply, path, value string) (latest world.Reply) {
	a.T.Helper()
	a.Eventually(path+" is "+value, func() bool { latest = a.read(invocation); return latest.Text(path) == value })
	return latest
}

func (a *api) setSecret(name, value string) {
	a.T.Helper()
	a.Admin.Put("/v1/admin/apps/api/secrets/"+name, object{"value": value}).OK()
}

func wantNoneOf(t *testing.T, reply world.Reply, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(string(reply.Body), text) {
			t.Errorf("%q is in %s", text, reply.Body)
		}
	}
}

// notes has one write that can be undone.
const notes = `
  - id: add
    name: Add note
    confirmTemplate: Add “{{text}}”
    http: {method: POST, url: "$URL/notes"}
    undo: {action: undo, args: {id: /result/id}}
  - {id: undo, name: Delete note, http: {method: DELETE, url: "$URL/notes/{{id}}"}}
`
