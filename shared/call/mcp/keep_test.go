package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestAConversationKeepsItsSessionAcrossProcesses(t *testing.T) {
	d := newDeployment(t, nil)
	warm := d.process()
	first := d.said(warm)
	if got := d.said(d.process()); got != first || first == "" {
		t.Errorf("another process was in the session %q, want %q", got, first)
	}
	d.wantOpenSessions(1)

	d.takeMethods()
	d.table.trips.Store(0)
	if got, methods := d.said(warm), d.takeMethods(); got != first || !slices.Equal(methods, []string{"ping", "tools/call"}) || d.table.trips.Load() != 2 {
		t.Errorf("in %q after %q and %d trips to the table", got, methods, d.table.trips.Load())
	}
	items := d.items()
	if len(items) != 1 || items[0].Key().Partition != store.OwnerOf("u_1").Partition() ||
		store.DeleteAtSeconds.Of(items[0]) <= time.Now().Unix() || strings.Contains(fmt.Sprint(items), first) {
		t.Errorf("stored %v", items)
	}
}

func TestASessionIsNeverShared(t *testing.T) {
	signedIn := func(r *call.Request) { r.Action.Account, r.AccountIdentity, r.AccessToken = "acme", "ana", "token_1" }
	for name, c := range map[string]struct {
		change func(*call.Request)
		same   bool
	}{
		"a refreshed token":    {func(r *call.Request) { r.AccessToken = "token_2" }, true},
		"another user":         {func(r *call.Request) { r.User = "u_2" }, false},
		"another conversation": {func(r *call.Request) { r.Conversation = "c_2" }, false},
		"another account":      {func(r *call.Request) { r.AccountIdentity = "bo" }, false},
		"another provider":     {func(r *call.Request) { r.Action.Account = "other" }, false},
		"another app":          {func(r *call.Request) { r.App.ID = "other" }, false},
		"the app's successor":  {func(r *call.Request) { r.AppInstance = "2" }, false},
		"another address":      {func(r *call.Request) { r.App.MCP.URL += "/other" }, false},
		"other headers":        {func(r *call.Request) { r.App.MCP.Headers = map[string]string{"X-Tenant": "2"} }, false},
	} {
		d := newDeployment(t, nil)
		in := d.process()
		if same := d.said(in, signedIn) == d.said(in, signedIn, c.change); same != c.same {
			t.Errorf("%s: the same session is %v", name, same)
		}
	}
}

func TestWhatKeepsNoSessionNeverTouchesTheTable(t *testing.T) {
	for name, c := range map[string]struct {
		stateless bool
		change    func(*call.Request)
	}{
		"a 2026 server":           {true, func(r *call.Request) { r.App.MCP.Protocol = parking }},
		"a stateless 2025 server": {true, func(r *call.Request) { r.App.MCP.Protocol = holding }},
		"no conversation":         {false, func(r *call.Request) { r.Conversation = "" }},
		"session: call":           {false, func(r *call.Request) { r.App.MCP.Session = manifest.SessionPerCall }},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, &sdk.StreamableHTTPOptions{Stateless: c.stateless})
			in := d.process()
			d.said(in, c.change)
			d.said(in, c.change)
			if trips := d.table.trips.Load(); trips != 0 {
				t.Errorf("%d trips to the table", trips)
			}
			if !c.stateless {
				d.wantOpenSessions(0)
			}
		})
	}
}

func TestWhatARefusalDoesToAKeptSession(t *testing.T) {
	for _, c := range []struct {
		method    string
		status    int
		outcome   call.Status
		toolCalls int
		kept      bool
	}{
		{"ping", 404, call.Done, 1, false},
		{"ping", 400, call.Done, 1, false},
		{"ping", 500, call.Done, 1, false},
		{"ping", 502, call.Done, 1, false},
		{"ping", 401, call.Failed, 0, true},
		{"ping", 503, call.Failed, 0, true},
		{"tools/call", 404, call.Failed, 1, true},
		{"tools/call", 502, call.Unknown, 1, false}, // the tool may still be running
	} {
		t.Run(fmt.Sprint(c.method, c.status), func(t *testing.T) {
			d := newDeployment(t, nil)
			in := d.process()
			first := d.said(in)
			d.takeMethods()
			d.refuseOnce(c.method, c.status)
			got := d.call(in)
			if want(t, got, c.outcome, ""); got.Unauthorized != (c.status == 401) {
				t.Errorf("got %+v", got)
			}
			d.wantRequests("tools/call", c.toolCalls)
			if next := d.said(in); (next == first) != c.kept || d.said(in) != next {
				t.Errorf("went from %s to %s", first, next)
			}
			d.wantOpenSessions(1)
		})
	}
}

func TestCallsAtOnceTakeTurnsInOneSession(t *testing.T) {
	d := newDeployment(t, nil)
	var racers sync.WaitGroup
	seen := make([]string, 12)
	for i := range seen {
		racers.Go(func() { seen[i] = d.said(d.process()) })
	}
	racers.Wait()
	if len(slices.Compact(slices.Clone(seen))) != 1 {
		t.Errorf("the sessions were %q", seen)
	}
	d.wantRequests("tools/call", len(seen))
	d.wantOpenSessions(1)
}

// askingTool calls the tool that asks, checks that the question is this call's, and answers after think.
func askingTool(t *testing.T, n int, think func()) func(*call.Request) {
	return func(r *call.Request) {
		args := fmt.Sprintf(`{"n":%d}`, n)
		r.Action.ID, r.Args = "ask", jsonval.Value(args)
		r.Ask = func(_ context.Context, question invocation.Question) (invocation.QuestionAnswer, error) {
			if question.Message != args {
				t.Errorf("the call %s got the question %s", args, question.Message)
			}
			think()
			return invocation.QuestionAnswer{Action: "decline"}, nil
		}
	}
}

func TestQuestionsReachTheirOwnCall(t *testing.T) {
	for name, options := range map[string]*sdk.StreamableHTTPOptions{
		"on the call's stream":     nil,
		"on the session's stream":  {JSONResponse: true},
		"on a stream that replays": {JSONResponse: true, EventStore: sdk.NewMemoryEventStore(nil)},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDeployment(t, options)
			in := d.process()
			first := d.said(in, askingTool(t, 1, func() {}))
			second := d.said(in, askingTool(t, 2, func() {
				d.moved.Add(int64(10 * time.Minute))
				if meanwhile := d.said(in, askingTool(t, 3, func() {}), asRead); meanwhile == first {
					t.Error("a call joined a session that had a question open")
				}
			}))
			if last := d.said(in, askingTool(t, 4, func() {})); second != first || last != first {
				t.Errorf("got %q, %q and %q", first, second, last)
			}
			d.wantOpenSessions(1)
		})
	}
}

func TestASessionWhoseStreamIsStuckIsReplaced(t *testing.T) {
	d := newDeployment(t, nil)
	in := d.process()
	first := d.said(in, askingTool(t, 1, func() {}))
	d.refuseOnce("GET", http.StatusConflict)
	if got := d.said(in, askingTool(t, 2, func() {})); got != first {
		t.Errorf("one conflict lost the session: %s", got)
	}
	d.intercept.Store(new(func(w http.ResponseWriter, method string) bool {
		if method == "GET" {
			w.WriteHeader(http.StatusConflict)
		}
		return method == "GET"
	}))
	if d.said(in, askingTool(t, 3, func() {})) == first {
		t.Error("the session was kept")
	}
}

// duringCall runs do once, when the next tool call arrives.
func (d *deployment) duringCall(do func()) {
	d.intercept.Store(new(func(_ http.ResponseWriter, method string) bool {
		if method == "tools/call" {
			d.intercept.Store(nil)
			do()
		}
		return false
	}))
}

func TestALapsedLeaseGivesUpItsSession(t *testing.T) {
	d := newDeployment(t, nil)
	first := d.said(d.process())
	var next string
	d.duringCall(func() {
		d.moved.Add(int64(2 * time.Minute))
		next = d.said(d.process())
	})
	if slow := d.said(d.process()); slow != first || next == first || d.said(d.process()) != next {
		t.Errorf("the slow call was in %s, and the next in %s", slow, next)
	}
	d.wantOpenSessions(1)
}

func TestACallWaitsOnlyAWhileForTheSession(t *testing.T) {
	d := newDeployment(t, nil)
	var impatient string
	briefly := func(r *call.Request) { r.Timeout = 3 * time.Second }
	d.duringCall(func() {
		if write := d.call(d.process(), briefly); !write.Retryable || !strings.Contains(write.Error, "in use by another call") {
			t.Errorf("a write got %+v", write)
		}
		impatient = d.said(d.process(), briefly, asRead)
	})
	if first := d.said(d.process()); impatient == first || d.said(d.process()) != first {
		t.Errorf("the first call was in %s, and the other in %s", first, impatient)
	}
	d.wantOpenSessions(1)
}

func TestAUserDeletedDuringACallLeavesNoSession(t *testing.T) {
	d := newDeployment(t, nil)
	d.duringCall(func() { _ = d.table.Delete(t.Context(), d.items()[0].Key(), nil) })
	d.said(d.process())
	if items := d.items(); len(items) > 0 {
		t.Errorf("stored %v", items)
	}
	d.wantOpenSessions(0)
}

func TestWithTheTableDownNothingIsSent(t *testing.T) {
	d := newDeployment(t, nil)
	warm := d.process()
	d.said(warm)
	d.takeMethods()
	d.table.down.Store(true)
	for _, got := range []call.Outcome{d.call(warm), d.call(d.process())} {
		if got.Status != call.Failed || !got.Retryable {
			t.Errorf("got %+v", got)
		}
	}
	d.wantRequests("tools/call", 0)
	d.wantOpenSessions(1)
}

func TestANewConversationEndsTheUsersIdleSessions(t *testing.T) {
	d := newDeployment(t, nil)
	in := d.process()
	conversation := func(id string) func(*call.Request) { return func(r *call.Request) { r.Conversation = id } }
	d.said(in, conversation("old"))
	d.said(in, conversation("old"), func(r *call.Request) { r.User = "u_2" })
	d.moved.Add(int64(40 * time.Minute))
	recent := d.said(in, conversation("recent"))
	d.wantOpenSessions(3)
	d.moved.Add(int64(40 * time.Minute))
	d.said(in, conversation("new"))
	if d.wantOpenSessions(3); len(d.items()) != 3 || d.said(in, conversation("recent")) != recent {
		t.Errorf("stored %v", d.items())
	}
}

func asRead(r *call.Request) { r.Action.Risk = manifest.Read }
