package background_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestARecordInANewerFormatGetsItsTimerOnceAServerCanReadIt(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		var expiries atomic.Int32
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), "invocation.finished") && strings.Contains(string(body), `"state":"expired"`) {
				expiries.Add(1)
			}
		}))
		defer receiver.Close()
		w.Admin.Put("/v1/admin/webhooks/host", world.Object{"url": receiver.URL}).OK()
		w.App("shop", "id: shop\nurl: $URL\nactions: [{id: pay, risk: destructive}]")
		pay := world.Object{"user": "u_1", "app": "shop", "action": "pay"}
		newer := invocation.ID(w.Agent.Invoke(pay).Want("state", "waiting").Text("id"))
		w.Agent.Invoke(pay).Want("state", "waiting")

		item, err := w.Service.Store.Get(t.Context(), newer.Key())
		if err != nil {
			t.Fatal(err)
		}
		restartWithFormat := func(version int64) {
			move := store.Move{Set: store.Change{store.FormatVersion.To(version)}}
			if _, err := w.Service.Store.Apply(t.Context(), newer.Key(), move); err != nil {
				t.Fatal(err)
			}
			w.Restart()
			w.Advance(48 * time.Hour)
		}
		restartWithFormat(99)
		w.Eventually("the readable card's expiry", func() bool { return expiries.Load() == 1 })
		restartWithFormat(store.FormatVersion.Of(item))
		w.Eventually("the other card's expiry", func() bool { return expiries.Load() == 2 })
	})
}
