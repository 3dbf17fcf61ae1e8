package admin_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

const hookPath = "/v1/admin/webhooks/host"

func TestAWebhookIsShownAsFailingUntilADeliverySucceeds(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		var status atomic.Int64
		status.Store(http.StatusBadGateway)
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
		t.Cleanup(receiver.Close)
		newShop(w)
		w.Admin.Put(hookPath, object{"url": receiver.URL + "/?token=hunter2"}).OK()
		listed := func() world.Reply { return w.Admin.Get("/v1/admin/webhooks") }
		revision := listed().Want("webhooks/0/failing", "").Text("webhooks/0/revision")

		invoke(w, "u_1", "pay")
		w.Eventually("the failure shows", func() bool { return listed().Text("webhooks/0/failing") != "" })
		listed().Want("webhooks/0/failing/reason", "the receiver answered 502").Want("webhooks/0/revision", revision)

		status.Store(http.StatusOK)
		w.Advance(6 * time.Second)
		w.Eventually("the retry ends it", func() bool { return listed().Text("webhooks/0/failing") == "" })
		w.Admin.Get("/v1/admin/audit").Want("entries/0/what", "webhook.put")
	})
}

func TestTheTrailNamesAKeysHolderAndAWebhooksAddressButNoSecret(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		const events, chat = "https://host.example:8443/tapgate-events/v2", "https://chat.example/services/T01/"
		w.Admin.Put(hookPath, object{"url": events + "?token=hunter2#hunter2"}).OK()
		w.Admin.Put(hookPath, object{"url": chat + "Xq7hunter2Lm0aZ"}).OK()
		w.Admin.Post(hookPath+"/rotate", nil).OK()
		w.Admin.Delete(hookPath).OK()
		key := w.Admin.Post("/v1/admin/keys", object{"kind": "agent", "name": "Support bot"}).Text("id")
		w.Admin.Delete("/v1/admin/keys/" + key).OK()

		trail := w.Admin.Get("/v1/admin/audit?limit=6").Want("entries/0/detail", "agent: Support bot").Want("entries/1/detail", "agent: Support bot").
			Want("entries/2/detail", chat+"…").Want("entries/3/detail", chat+"…").
			Want("entries/4/detail", chat+"…, moved from "+events).Want("entries/5/detail", events)
		if strings.Contains(string(trail.Body)+w.Log(), "hunter2") {
			t.Errorf("a secret of the address was kept: %s", trail.Body)
		}
	})
}
