package admin_test

import (
	"fmt"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func having(w *world.World, revision string) world.Client {
	return w.Admin.With("If-Match", `"`+revision+`"`)
}

func restAction(url string, risk string) object {
	return object{"risk": risk, "http": object{"method": "POST", "url": url}}
}

func TestAStaleSaveNeitherRevertsAnActionNorBringsItBack(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		const refund = shopPath + "/actions/refund"
		shop := newShop(w)
		write := restAction(shop.URL, "write")
		opened := w.Admin.Put(refund, write).OK().Text("revision")

		// What the save would not replace leaves its revision alone.
		w.Admin.Put(shopPath+"/actions/other", write).OK()
		w.Admin.Put(refund+"/safety", object{"confirm": "always"}).OK()
		shop.Put(shopManifest + "  - {id: more}")
		w.Restart()
		current := having(w, opened).Put(refund, restAction(shop.URL, "destructive")).OK().Text("revision")

		for _, stale := range []world.Client{having(w, opened), having(w, "")} {
			stale.Put(refund, write).Refused(409, "conflict").Mentions("detail", "has changed")
			stale.Delete(refund).Refused(409, "conflict")
		}
		w.Admin.Get(shopPath+"/actions").Want("actions/5/risk", "destructive").Want("actions/5/revision", current)

		having(w, current).Delete(refund).OK()
		for _, stale := range []world.Client{having(w, current), w.Admin.With("If-Match", "*")} {
			stale.Put(refund, write).Refused(409, "conflict").Mentions("detail", "has been deleted")
		}
		w.Admin.Get(shopPath).Want("action_count", "6")
		w.Admin.Get("/v1/admin/audit?limit=2").WantEach("entries", "what", "action.delete action.put")
	})
}

func TestAStaleSaveReachesNeitherADeletedAppNorItsSuccessor(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		const notes, manifest = "/v1/admin/apps/notes", `{"id": "notes", "actions": []}`
		action := restAction(w.URL, "write")
		first := w.Admin.Put(notes, manifest).OK().Text("revision")
		add := having(w, first).With("If-None-Match", "*").Put(notes+"/actions/add", action).OK().Text("revision")
		renamed := having(w, first).Put(notes, `{"id": "notes", "name": "Notes", "actions": []}`).OK().Text("revision")
		having(w, first).Put(notes, manifest).Refused(409, "conflict")
		having(w, first).Delete(notes).Refused(409, "conflict")
		w.Admin.Get(notes).Want("name", "Notes").Want("revision", renamed)

		having(w, renamed).Delete(notes).OK()
		having(w, renamed).Put(notes, manifest).Refused(409, "conflict").Mentions("detail", "has been deleted")
		having(w, add).Put(notes+"/actions/add", action).Refused(404, "not_found")
		w.Admin.Get(notes).Refused(404, "not_found")

		w.Admin.Put(notes, manifest).OK()
		w.Admin.Put(notes+"/actions/add", action).OK()
		having(w, first).Put(notes, manifest).Refused(409, "conflict")
		having(w, first).Delete(notes).Refused(409, "conflict")
		having(w, first).Put(notes+"/secrets/TOKEN", object{"value": "for the first app"}).Refused(409, "conflict")
		having(w, first).With("If-None-Match", "*").Put(notes+"/actions/more", action).Refused(409, "conflict")
		having(w, add).Put(notes+"/actions/add", action).Refused(409, "conflict")
		w.Admin.Get(notes).Want("action_count", "1").Want("secrets", "[]")
	})
}

func TestOfSimultaneousSavesFromOneRevisionOneHolds(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		const hook, refund = "/v1/admin/webhooks/host", shopPath + "/actions/refund"
		shop := newShop(w)
		w.Admin.Put(hook, object{"url": shop.URL}).OK()
		for path, save := range map[string]struct {
			client world.Client
			body   func(url string) any
		}{
			shopPath: {having(w, w.Admin.Get(shopPath).Text("revision")), func(url string) any { return object{"id": "shop", "url": url, "actions": []any{}} }},
			refund:   {having(w, w.Admin.Put(refund, restAction(shop.URL, "write")).Text("revision")), func(url string) any { return restAction(url, "write") }},
			hook:     {having(w, w.Admin.Get("/v1/admin/webhooks").Text("webhooks/0/revision")), func(url string) any { return object{"url": url} }},

			hook + "2":              {w.Admin.With("If-None-Match", "*"), func(url string) any { return object{"url": url} }},
			shopPath + "/secrets/S": {w.Admin.With("If-None-Match", "*"), func(url string) any { return object{"value": url} }},
		} {
			refused := 0
			for _, reply := range world.AtOnce(8, func(i int) world.Reply { return save.client.Put(path, save.body(fmt.Sprint(shop.URL, "/", i))) }) {
				if reply.Status/100 != 2 {
					reply.Refused(409, "conflict")
					refused++
				}
			}
			if refused != 7 {
				t.Errorf("%s: %d of 8 saves were refused", path, refused)
			}
		}
	})
}

func TestAStaleSaveDoesNotBringBackAWebhook(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		const hook = "/v1/admin/webhooks/host"
		w.Admin.Put(hook, object{"url": w.URL}).OK()
		editor := having(w, w.Admin.Get("/v1/admin/webhooks").Text("webhooks/0/revision"))
		editor.Delete(hook).OK()
		editor.Put(hook, object{"url": w.URL}).Refused(409, "conflict")
		w.Admin.Get("/v1/admin/webhooks").Want("webhooks", "[]")
	})
}

func TestAnInverseNeverOverwritesAnotherAction(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		const actions = shopPath + "/actions"
		newShop(w)
		const first, second, third = "https://first.example", "https://second.example", "https://third.example"
		w.Admin.Put(actions+"/note", addNote(first)).OK()
		// The same file may be put again, and may change an inverse that is its alone.
		note := w.Admin.Put(actions+"/note", addNote(second)).OK().Text("revision")
		having(w, note).Put(actions+"/note", addNote(third)).Refused(409, "conflict").Mentions("detail", "already an action with the id delete")

		tag := w.Admin.Put(actions+"/tag", restAction(first, "write")).OK().Text("revision")
		having(w, tag).Put(actions+"/tag", addNote(third)).Refused(409, "conflict")
		w.Admin.Put(actions+"/tag", addNote(third)).Refused(409, "conflict")
		overTag := addNote(third)
		overTag["undo"].(object)["action"], overTag["inverse"].(object)["id"] = "tag", "tag"
		w.Admin.Put(actions+"/note", overTag).Refused(409, "conflict")

		// Two actions may bring the same inverse, and then neither may change it.
		w.Admin.Put(actions+"/tag", addNote(second)).OK()
		w.Admin.Put(actions+"/note", addNote(third)).Refused(409, "conflict")
		w.Admin.Get(actions).Want("actions/5/definition/http/url", second+"/notes/{{id}}")
	})
}
