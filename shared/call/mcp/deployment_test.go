package mcp_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/memory"
)

// deployment is a table that many processes share, and a server on the official SDK. Its tool
// "whoami" returns the session's id, and "ask" asks a question that is its own arguments.
type deployment struct {
	*testing.T
	tools  *sdk.Server
	url    string
	table  countedTable
	moved  atomic.Int64 // the clock
	lastID atomic.Int64 // of a request
	// intercept may answer a request in the server's place.
	intercept atomic.Pointer[func(w http.ResponseWriter, method string) (answered bool)]

	mu      sync.Mutex
	methods []string // JSON-RPC's, or else HTTP's
	usedIDs map[string]bool
}

type countedTable struct {
	*memory.Store
	trips atomic.Int32
	down  atomic.Bool
}

func (c *countedTable) Get(ctx context.Context, key store.Key) (store.Item, error) {
	c.trips.Add(1)
	return c.Store.Get(ctx, key)
}

func (c *countedTable) Query(ctx context.Context, query store.Query) (store.Page, error) {
	c.trips.Add(1)
	return c.Store.Query(ctx, query)
}

func (c *countedTable) Apply(ctx context.Context, key store.Key, move store.Move) (store.Item, error) {
	if c.trips.Add(1); c.down.Load() {
		return nil, io.ErrUnexpectedEOF
	}
	return c.Store.Apply(ctx, key, move)
}

func newDeployment(t *testing.T, options *sdk.StreamableHTTPOptions) *deployment {
	d := &deployment{T: t, tools: sdk.NewServer(&sdk.Implementation{Name: "acme"}, nil), usedIDs: map[string]bool{}}
	d.table.Store = memory.Of()
	d.addWhoami(nil)
	d.tools.AddTool(&sdk.Tool{Name: "ask", InputSchema: anyObject}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		answer, err := request.Session.Elicit(ctx, &sdk.ElicitParams{Message: string(request.Params.Arguments), RequestedSchema: anyObject})
		if err != nil {
			return nil, err
		}
		return text("%s %s", request.Session.ID(), answer.Action), nil
	})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return d.tools }, options)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		method := d.record(r)
		if intercept := d.intercept.Load(); intercept == nil || !(*intercept)(w, method) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	d.url = server.URL
	return d
}

var anyObject = map[string]string{"type": "object"}

func (d *deployment) addWhoami(hints *sdk.ToolAnnotations) {
	d.tools.AddTool(&sdk.Tool{Name: "whoami", InputSchema: anyObject, Annotations: hints}, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return text("%s", request.Session.ID()), nil
	})
}

// record fails any test in which a request's id is used twice in a session.
func (d *deployment) record(r *http.Request) (method string) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	method = jsonval.String(jsonval.Get(body, "method"))
	if id, err := strconv.ParseInt(string(jsonval.Get(body, "id")), 10, 64); err == nil {
		d.lastID.Store(id)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if session, id := r.Header.Get("Mcp-Session-Id"), string(jsonval.Get(body, "id")); session != "" && id != "" && method != "" {
		if d.usedIDs[session+" "+id] {
			d.Errorf("%s has the id %s, which the session has had", method, id)
		}
		d.usedIDs[session+" "+id] = true
	}
	method = cmp.Or(method, r.Method)
	d.methods = append(d.methods, method)
	return method
}

func (d *deployment) takeMethods() (methods []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	methods, d.methods = d.methods, nil
	return methods
}

// wantRequests counts them since it was last called.
func (d *deployment) wantRequests(method string, n int) {
	d.Helper()
	all := d.takeMethods()
	if got := len(slices.DeleteFunc(slices.Clone(all), func(m string) bool { return m != method })); got != n {
		d.Errorf("%d of %s, want %d: %q", got, method, n, all)
	}
}

// wantOpenSessions waits a little, since the SDK drops a session after it has answered the DELETE.
func (d *deployment) wantOpenSessions(n int) {
	d.Helper()
	open := func() int { return len(slices.Collect(d.tools.Sessions())) }
	for giveUp := time.Now().Add(5 * time.Second); open() != n && time.Now().Before(giveUp); {
		time.Sleep(5 * time.Millisecond)
	}
	if got := open(); got != n {
		d.Errorf("the server has %d sessions, want %d", got, n)
	}
}

// refuseOnce answers the next request of a method with a status.
func (d *deployment) refuseOnce(method string, status int) {
	d.intercept.Store(new(func(w http.ResponseWriter, got string) bool {
		if got == method {
			d.intercept.Store(nil)
			w.WriteHeader(status)
		}
		return got == method
	}))
}

func (d *deployment) items() (items []store.Item) {
	_ = d.table.Scan(d.Context(), func(item store.Item) error { items = append(items, item); return nil })
	return items
}

// process starts one that knows nothing yet.
func (d *deployment) process() *mcp.Caller {
	return mcp.NewWithSessions(true, &sessions.Store{
		Table: &d.table, Box: secret.NewBox(secret.Fixed("root")),
		Now: func() time.Time { return time.Now().Add(time.Duration(d.moved.Load())) },
	})
}

func (d *deployment) call(in *mcp.Caller, changes ...func(*call.Request)) call.Outcome {
	request := calltest.Request(d.url, "whoami", "{}")
	request.Conversation, request.App.Actions = "c_1", []*manifest.Action{{ID: "whoami"}, {ID: "ask"}}
	for _, change := range changes {
		change(&request)
	}
	return in.Call(d.Context(), request)
}

// said returns the text of a call that must succeed.
func (d *deployment) said(in *mcp.Caller, changes ...func(*call.Request)) string {
	d.Helper()
	got := d.call(in, changes...)
	want(d.T, got, call.Done, "")
	return jsonval.String(jsonval.Get(got.Result, "content", "0", "text"))
}

func untapped(r *call.Request) { r.AllowedRisk = manifest.Write }
