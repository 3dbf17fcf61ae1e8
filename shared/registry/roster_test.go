package registry_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestKeysWebhooksAndMarksTakeOneRead(t *testing.T) {
	ctx, table := t.Context(), newTable(t)
	admin, hot := table.process(), table.process()
	id, key, err := admin.CreateKey(ctx, "agent", "", "k")
	check(t, err)
	first := must.Get(admin.PutWebhook(ctx, "host", "https://host.example/old", "k"))
	if must.Get(admin.PutWebhook(ctx, "host", "https://host.example/new", "k")) != first {
		t.Error("moving the webhook changed its secret")
	}
	second := must.Get(admin.RotateWebhook(ctx, "host", time.Hour, "k"))
	table.wantGets(1, func() {
		if must.Get(hot.FindKey(ctx, key)) != id || must.Get(hot.FindKey(ctx, key+"x")) != "" || must.Get(hot.NearQuota(ctx, "someone")) {
			t.Error("want only the key itself found, and nobody near their quota")
		}
		if must.Get(hot.Webhooks(ctx))[0].URL != "https://host.example/new" || !slices.Equal(must.Get(hot.WebhookSecrets(ctx, "host")), []string{second, first}) {
			t.Error("want the new URL and both secrets")
		}
	})
	table.wantNowhere(key, first, second)
}

func TestTwoAdminsCannotRevokeEachOther(t *testing.T) {
	ctx, table := t.Context(), newTable(t)
	id, _, err := table.process().CreateKey(ctx, "admin", "", "k")
	check(t, err)
	var group sync.WaitGroup
	errs := make([]error, 2)
	for i, id := range []string{id, "first"} {
		group.Go(func() { errs[i] = table.process().RevokeKey(ctx, id, "tg_admin_first", "k") })
	}
	group.Wait()
	wantError(t, errors.Join(errs...), problem.Conflict)
	if keys := must.Get(table.process().Keys(ctx, "tg_admin_first")); len(keys) != 1 {
		t.Errorf("keys left: %v", keys)
	}
}

func TestMarksAreBoundedAndLapse(t *testing.T) {
	ctx, table := t.Context(), newTable(t)
	r := table.process()
	owner := func(i int) store.Owner { return store.OwnerOf(fmt.Sprint(i)) }
	for i := range 201 {
		table.advance(time.Second)
		check(t, r.MarkNearQuota(ctx, owner(i)))
	}
	if must.Get(r.NearQuota(ctx, owner(0))) || !must.Get(r.NearQuota(ctx, owner(1))) {
		t.Error("want only the oldest mark dropped")
	}
	table.wantGets(0, func() { check(t, r.MarkNearQuota(ctx, owner(200))) })
	table.advance(time.Hour)
	if must.Get(r.NearQuota(ctx, owner(200))) {
		t.Error("the mark outlived its hour")
	}
}

func TestAReceiverCausesFewWritesHoweverItFails(t *testing.T) {
	ctx, table := t.Context(), newTable(t)
	r, start := table.process(), time.Unix(1_800_000_000, 0)
	must.Get(r.PutWebhook(ctx, "host", "https://host.example", "k"))
	host := func() registry.Webhook { return must.Get(r.Webhooks(ctx))[0] }
	// deliver notes a delivery each second, and counts those that changed the table.
	deliver := func(from, seconds int, reasons ...string) (writes int) {
		for i := from; i < from+seconds; i++ {
			before := table.dump("registry")
			check(t, r.NoteDelivery(ctx, host(), reasons[i%len(reasons)], start.Add(time.Duration(i)*time.Second)))
			if !slices.Equal(before, table.dump("registry")) {
				writes++
			}
		}
		return writes
	}
	host()
	table.wantGets(0, func() { deliver(0, 10, "") })
	if writes := deliver(10, 110, "502"); writes != 1 {
		t.Errorf("a steady failure took %d writes", writes)
	}
	if writes := deliver(120, 60, "503", "504"); writes != 1 || host().Failure.SinceMS != start.UnixMilli()+10_000 {
		t.Errorf("changing reasons took %d writes, and left %+v", writes, host().Failure)
	}
	if writes := deliver(180, 120, "502", ""); writes > 4 || host().Failure.Reason != "" {
		t.Errorf("going up and down for two minutes took %d writes, and left %+v", writes, host().Failure)
	}

	deliver(400, 1, "502")
	old := host()
	must.Get(r.PutWebhook(ctx, "host", "https://new.example", "k"))
	check(t, r.NoteDelivery(ctx, old, "503", start.Add(time.Hour)))
	if failure := host().Failure; failure.Reason != "" {
		t.Errorf("the new address took on the old one's failure: %+v", failure)
	}
}
