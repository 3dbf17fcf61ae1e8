package truth_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

const holds = `
  - {id: undo, http: {method: DELETE, url: "$URL/holds/{{id}}"}}
  - {id: note, http: {method: POST, url: "$URL/notes"}, undo: {action: undo, args: {id: /result/id}}}
  - id: hold
    budget: {calls: 20, sum: {amount: 100}, seconds: 86400}
    http: {method: POST, url: "$URL/holds"}
    undo: {action: undo, args: {id: /result/id}}
`

// ranAtOnce proposes the action that many times together, and counts those that the API got.
func (a *api) ranAtOnce(times int, action, args string, changes ...object) int {
	var all sync.WaitGroup
	var done atomic.Int32
	for range times {
		all.Go(func() {
			if reply := a.invoke(action, args, changes...); reply.Text("state") == "done" {
				done.Add(1)
			} else if reply.Text("state") != "waiting" {
				a.T.Errorf("got %s", reply.Body)
			}
		})
	}
	all.Wait()
	a.mu.Lock()
	defer a.mu.Unlock()
	sent := len(a.requests)
	if a.requests = nil; sent != int(done.Load()) {
		a.T.Errorf("%d were sent, and %d are done", sent, done.Load())
	}
	return sent
}

func TestABudgetIsExactUnderRaces(t *testing.T) {
	eachAPI(t, holds, func(t *testing.T, a *api) {
		for _, c := range []struct {
			user, amount string
			times, want  int
		}{
			{"ada", "49.99", 60, 2}, {"ada", "0.01", 5, 2}, {"ada", "0", 30, 16},
			{"bo", "-500", 1, 0}, {"bo", "null", 1, 0}, {"bo", `"free"`, 1, 0}, {"bo", "100.000000000000000001", 1, 0}, {"bo", "1e2", 2, 1},
		} {
			if got := a.ranAtOnce(c.times, "hold", `{"amount":`+c.amount+`}`, object{"user": c.user}); got != c.want {
				t.Errorf("%+v: %d ran", c, got)
			}
		}
		a.invoke("hold", `{}`, object{"user": "cy"}).Want("state", "waiting")
	})
}

func TestAKeyWithADotDoesNotGetPastABudget(t *testing.T) {
	eachAPI(t, strings.Replace(holds, "{amount: 100}", "{pay.amount: 100}", 1), func(_ *testing.T, a *api) {
		a.invoke("hold", `{"pay":{"amount":1},"pay.amount":5000}`).Want("state", "waiting")
		a.invoke("hold", `{"pay":{"amount":1}}`).Want("state", "done")
	})
}

func TestABudgetHoldsInAnySpanAndCountsOnlyUntappedRuns(t *testing.T) {
	eachAPI(t, holds, func(_ *testing.T, a *api) {
		hold := func(amount string) world.Reply { return a.invoke("hold", `{"amount":`+amount+`}`) }
		for range 3 {
			a.Agent.With("Idempotency-Key", "same").Invoke(proposal("hold", `{"amount":40}`)).Want("state", "done")
		}
		a.ada.Respond(hold("500").Want("state", "waiting").Card(), "accept").Want("state", "done")
		a.Advance(23 * time.Hour)
		hold("60").Want("state", "done")
		hold("1").Want("state", "waiting")
		a.Advance(time.Hour)
		hold("41").Want("state", "waiting")
		hold("40").Want("state", "done")
	})
}

func TestAFloodOfWritesAsksUntilItHasPassed(t *testing.T) {
	eachAPI(t, holds, func(t *testing.T, a *api) {
		ran := 0
		for range 13 {
			ran += a.ranAtOnce(10, "note", `{}`)
		}
		if ran < 80 || ran > 100 {
			t.Errorf("%d ran", ran)
		}
		a.invoke("note", `{}`, object{"user": "bo"}).Want("state", "done")
		a.invoke("hold", `{"amount":1}`).Want("state", "done")
		a.Advance(10 * time.Minute)
		a.invoke("note", `{}`).Want("state", "done")
	})
}
