package quota_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/quota"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/memory"
)

func newQuota(table store.Store, now func() time.Time) *quota.Quota {
	return &quota.Quota{Store: table, Registry: registry.New(table, nil), Now: now, Retention: time.Hour}
}

func record(n int) *invocation.Record {
	return &invocation.Record{ID: invocation.NewID("ada", "", strconv.Itoa(n)), Proposal: invocation.Proposal{Risk: manifest.Write}}
}

func TestALedgerAgreesWithCountingByHand(t *testing.T) {
	type run struct {
		at    time.Time
		cents int
	}
	now, random := time.Now(), rand.New(rand.NewPCG(1, 2))
	q := newQuota(memory.Of(), func() time.Time { return now })
	action := &manifest.Action{Budget: &manifest.Budget{Calls: 7, Sum: map[string]jsonval.Value{"pay.amount": []byte("2.50")}, Seconds: 60}}
	var ran []run
	for n := range 3000 {
		now = now.Add(time.Duration(random.IntN(6000)) * time.Millisecond)
		ran = slices.DeleteFunc(ran, func(r run) bool { return now.Sub(r.at) >= time.Minute })
		cents := random.IntN(100)
		sum := cents
		for _, r := range ran {
			sum += r.cents
		}
		want := len(ran) < 7 && sum <= 250
		for range 1 + n%2 { // as after a reply that was lost
			if got, err := q.Spend(t.Context(), record(n), action, fmt.Appendf(nil, `{"pay":{"amount":0.%02d}}`, cents)); got != want || err != nil {
				t.Fatalf("run %d: got %t, %v", n, got, err)
			}
		}
		if want {
			ran = append(ran, run{now, cents})
		}
	}
}

func TestWritesThatNoOneProcessSeesAreFoundInTheStream(t *testing.T) {
	table, now := memory.Of(), time.Now()
	clock, ran := func() time.Time { return now }, 0
	dispatch := newQuota(table, clock)
	for n := range 600 {
		write := record(n)
		within, err := newQuota(table, clock).Spend(t.Context(), write, &manifest.Action{Risk: manifest.Write}, nil)
		if write.Events = invocation.Finished; err == nil && within {
			ran, err = ran+1, dispatch.Watch(t.Context(), write, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if ran < 85 || ran > 350 { // the sampling gives about 120, and over 350 once in ten billion times
		t.Errorf("%d ran", ran)
	}
}
