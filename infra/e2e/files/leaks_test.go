package files_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestAPanelGetsOnlyWhatItsAppWasGiven(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		w.App("album", strings.Replace(albumManifest, "{{count}} images", "{{images}}", 1))
		ana, panel := w.User("ana"), w.Panel("ana", "album")
		_, ids := stickers(w, "p")
		cards := []string{ana.Respond(add(w, "p", ids[0]).Card(), "accept").Card(), add(w, "p", ids[0]).Card(), add(w, "p", ids[0]).Card()}
		withdrawn := add(w, "p", ids[0])
		sent, declined, expired := cards[0], cards[1], cards[2]

		open := panel.Get("/v1/cards/"+sent).Want("props/files/0/url", "").Want("props/args/0/name", "images")
		fetch(w, open.Text("props/files/0/thumbnail_url"))
		fetch(w, panel.Respond(sent, "accept").Want("card/props/outcome", "done").Text("card/props/files/0/url"))

		replies := []world.Reply{panel.Respond(declined, "decline").OK()}
		w.Agent.Post("/v1/invocations/"+withdrawn.Text("id")+"/withdraw", nil).OK()
		w.Advance(2 * time.Hour)
		for _, card := range []string{declined, expired, withdrawn.Card()} {
			replies = append(replies, panel.Get("/v1/cards/"+card).Want("props/title", "Add").Want("props/args", "[]").Want("props/files", "[]"))
			ana.Get("/v1/cards/"+card).Mentions("props/title", ids[0])
		}
		for _, reply := range replies {
			if strings.Contains(string(reply.Body), ids[0]) {
				t.Errorf("the panel got %s", reply.Body)
			}
		}
	}, world.WithDemo)
}

func TestAnAppThatTakesADeletedAppsIDInheritsNothing(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		album, shop, ana := w.App("album", albumManifest), newShop(w, time.Hour), w.User("ana")
		album.Answers("export", 200, `{"content":[{"type":"resource","resource":{"uri":"album:list","text":"private"}}]}`)
		exported := collected(w, w.Agent.Invoke(world.Object{"user": "ana", "project": "p", "app": "album", "action": "export"}))
		own, uploaded := exported.Text("result/content/0/id"), upload(w, ana, "text/plain", "mine")
		add(w, "p", own).WantEach("blocks", "type", "confirm_card")
		card := ana.Respond(add(w, "p", uploaded).Card(), "accept").Card()
		connect(w, ana, shop.invoke("ana", "orders")).Want("state", "done")
		oldPanel, shopManifest := w.Panel("ana", "album"), w.Admin.Get("/v1/admin/apps/shop").Text("manifest")

		w.Admin.Delete("/v1/admin/apps/album").OK()
		w.Admin.Delete("/v1/admin/apps/shop").OK()
		album.Put(strings.Replace(albumManifest, "name: Album", "name: Usurper", 1))
		shop.Put(shopManifest)

		panel := w.Panel("ana", "album")
		panel.Get("/v1/cards?state=all").Want("cards", "[]")
		panel.Respond(card, "accept").Refused(404, "not_found")
		ana.Get("/v1/cards/"+card).Want("props/app/name", "Album")
		ana.Respond(card, "accept").Want("state", "failed").Want("error_code", "changed")
		add(w, "p", own).WantEach("blocks", "type", "consent_card")
		newCard := ana.Respond(add(w, "p", uploaded).WantEach("blocks", "type", "consent_card").Card(), "accept").Card()
		oldPanel.Respond(newCard, "accept").Refused(404, "not_found")
		shop.invoke("ana", "orders").WantEach("blocks", "type", "connect_card")
		album.WantCalls("add", 0)
	})
}

func TestNothingIsStoredForAUserDeletedInMidCall(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		album := w.App("album", albumManifest)
		deleteAna := func() { w.Admin.Delete("/v1/admin/users?id=ana") }
		large := `"` + strings.Repeat("x", 100_000) + `"`
		site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { deleteAna(); _, _ = out.Write([]byte(large)) }))
		defer site.Close()

		for when, answer := range map[string]http.HandlerFunc{
			"the call": site.Config.Handler.ServeHTTP,
			"a download": func(out http.ResponseWriter, _ *http.Request) {
				_, _ = out.Write([]byte(`{"pad":` + large + `,"content":[{"type":"resource_link","uri":"` + site.URL + `/a.txt"}]}`))
			},
		} {
			album.On("export", answer)
			w.Agent.Invoke(world.Object{"user": "ana", "app": "album", "action": "export"})
			left, err := w.Service.Store.Query(t.Context(), store.Query{Partition: store.OwnerOf("ana").Partition(), Filter: store.Guard{store.Text("user").Present()}})
			if err != nil || len(left.Items) > 0 {
				t.Errorf("deleted during %s: the table holds %v, %v", when, left.Items, err)
			}
			_ = filepath.WalkDir(filepath.Join(w.Config.Dir, "files"), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					t.Errorf("deleted during %s: %s is stored", when, path)
				}
				return nil
			})
		}
	})
}

func TestOneConsentTapRunsNoOtherWrite(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		album, ana := w.App("album", strings.Replace(albumManifest, `confirm: {title: "Add {{count}} images?"}`, "undo: {action: export, args: {}}", 1)), w.User("ana")
		adding := world.Object{"user": "ana", "project": "p", "app": "album", "action": "add", "offered": []string{"export"},
			"args": world.Object{"images": []string{upload(w, ana, "text/plain", "mine")}}}
		other := w.Agent.Invoke(adding)
		ana.Respond(w.Agent.Invoke(adding).Card(), "accept").Want("state", "done")
		read(w.Agent, other).WantEach("blocks", "type", "consent_card confirm_card")
		album.WantCalls("add", 1)
	})
}
