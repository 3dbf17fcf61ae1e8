package files_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const albumManifest = `
id: album
name: Album
url: $URL
domains: [127.0.0.1]
actions:
  - {id: export, name: Export, risk: read}
  - id: add
    name: Add
    input: {type: object, properties: {images: {type: array, items: {type: string, format: file}}}}
    confirm: {title: "Add {{count}} images?"}
`

func stickers(w *world.World, project string) (gallery world.Reply, ids []string) {
	w.T.Helper()
	gallery = w.Agent.Invoke(world.Object{"user": "ana", "project": project, "app": "studio", "action": "make_stickers", "args": world.Object{"prompt": "suns"}})
	gallery = collected(w, gallery.Want("state", "done"))
	return gallery, gallery.Each("result/content", "id")
}

// collected waits, because a busy machine leaves the files to the worker.
func collected(w *world.World, invocation world.Reply) world.Reply {
	w.T.Helper()
	w.Eventually("the gallery appears", func() bool {
		invocation = read(w.Agent, invocation)
		return invocation.Text("blocks/0/type") == "gallery_card"
	})
	return invocation
}

func add(w *world.World, project string, ids ...string) world.Reply {
	w.T.Helper()
	return w.Agent.Invoke(world.Object{"user": "ana", "project": project, "app": "album", "action": "add", "args": world.Object{"images": ids}})
}

func fetch(w *world.World, link string) world.Reply {
	w.T.Helper()
	return w.As("").Get(strings.TrimPrefix(link, w.URL)).OK()
}

func upload(w *world.World, as world.Client, mediaType, content string) string {
	w.T.Helper()
	slot := as.Post("/v1/files", world.Object{"user": "ana", "project": "p", "name": "a file", "media_type": mediaType, "size": len(content)}).OK()
	uploader := w.As("")
	for name, value := range jsonval.Members(slot.JSON("upload/headers")) {
		uploader = uploader.With(name, jsonval.String(value))
	}
	uploader.Do(slot.Text("upload/method"), strings.TrimPrefix(slot.Text("upload/url"), w.URL), content).OK()
	return slot.Text("id")
}

func TestImagesMoveFromOneAppToAnotherByConsentAndApproval(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		album, ana := w.App("album", albumManifest), w.User("ana")
		gallery, ids := stickers(w, "p")
		gallery.Want("blocks/0/props/title", "Studio: 3 files").WantEach("blocks/0/props/files", "id", strings.Join(ids, " "))
		ana.Get("/v1/cards").Want("cards", "[]")

		asked := add(w, "p", ids[:2]...).WantEach("blocks", "type", "consent_card").
			Want("blocks/0/props/from/name", "Studio").Want("blocks/0/props/to/id", "album")
		panel := w.Panel("ana", "album")
		panel.Get("/v1/cards?state=all").Want("cards", "[]")
		panel.Respond(asked.Card(), "accept").Refused(404, "not_found")
		w.Agent.Respond(asked.Card(), "accept").Refused(403, "forbidden")
		ana.Get("/v1/consents").Want("consents", "[]")

		approval := ana.Respond(asked.Card(), "accept").Want("blocks/1/props/title", "Add 2 images?")
		fetch(w, approval.Text("blocks/1/props/files/1/thumbnail_url"))
		album.WantCalls("add", 0)
		ana.Respond(approval.Card(), "accept").Want("state", "done")
		got := jsonval.Get(album.WantCalls("add", 1)[0].Body, "args", "images", "1")
		if string(fetch(w, jsonval.String(jsonval.Get(got, "url"))).Body) != string(fetch(w, gallery.Text("blocks/0/props/files/1/url")).Body) {
			t.Errorf("the app got other bytes: %s", got)
		}

		add(w, "p", ids[2]).WantEach("blocks", "type", "confirm_card")
		add(w, "q", ids[2]).Refused(422, "invalid_args")
		_, others := stickers(w, "q")
		add(w, "q", others[0]).WantEach("blocks", "type", "consent_card")
	}, world.WithDemo)
}

func TestOneConsentMovesEveryCallThatWaitedForIt(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		album, ana := w.App("album", albumManifest), w.User("ana")
		_, ids := stickers(w, "p")
		_, elsewhere := stickers(w, "q")
		first, second := add(w, "p", ids[0]), add(w, "p", ids[1])
		otherOwner, otherProject := add(w, "p", upload(w, ana, "", "mine")), add(w, "q", elsewhere[0])

		ana.Respond(first.Card(), "accept").OK()
		read(ana, second).WantEach("blocks", "type", "consent_card confirm_card").WantEach("blocks", "props/state", "accepted open")
		read(ana, otherOwner).WantEach("blocks", "props/state", "open")
		read(ana, otherProject).WantEach("blocks", "props/state", "open")
		ana.Get("/v1/consents").WantEach("consents", "from/id", "studio")
		album.WantCalls("add", 0)
	}, world.WithDemo)
}

func TestARevokedConsentHoldsBackAWaitingApproval(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		album, ana := w.App("album", albumManifest), w.User("ana")
		id := upload(w, w.Agent, "text/plain", "hello")
		ana.Respond(add(w, "p", id).Card(), "decline").Want("state", "declined")
		asked := add(w, "p", id).WantEach("blocks", "type", "consent_card").Want("blocks/0/props/from/kind", "user")
		approval := ana.Respond(asked.Card(), "accept")

		consent := "/v1/consents/" + ana.Get("/v1/consents?project=p").WantEach("consents", "to/name", "Album").Text("consents/0/id")
		w.Agent.Delete(consent).Refused(403, "forbidden")
		ana.Delete(consent).OK()
		ana.Respond(asked.Card(), "accept").OK() // a stale screen
		ana.Get("/v1/consents").Want("consents", "[]")

		again := ana.Respond(approval.Card(), "accept").WantEach("blocks", "type", "consent_card confirm_card consent_card")
		album.WantCalls("add", 0)
		ana.Respond(again.Card(), "accept").Want("state", "done")
		album.WantCalls("add", 1)
	})
}

func TestOnlyItsUserSavesAFileAndItThenStays(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		w.App("album", albumManifest)
		ana, ben := w.User("ana"), w.User("ben")
		kept, also, lapsing := upload(w, ana, "text/plain", "kept"), upload(w, ana, "", "also"), upload(w, ana, "", "lapsing")
		save := func(as world.Client, id, to string) world.Reply {
			return as.Post("/v1/files/"+id+"/save", world.Object{"to": to})
		}
		ben.Post("/v1/files", world.Object{"user": "ana", "name": "a", "size": 1}).Refused(404, "not_found")
		ben.Get("/v1/files/"+kept+"?user=ana").Refused(404, "not_found")
		ben.Get("/v1/files?user=ana").Refused(404, "not_found")
		save(ben, kept, "library").Refused(404, "not_found")
		save(w.Agent, kept, "library").Refused(403, "forbidden")
		w.Panel("ana", "album").Get("/v1/files/"+kept).Refused(403, "forbidden")
		w.Agent.Get("/v1/files").Refused(400, "invalid_request")

		save(ana, also, "library").OK()
		w.Advance(time.Second)
		save(ana, kept, "library").Want("id", kept)
		save(ana, kept, "project").OK()
		w.Advance(100 * 24 * time.Hour)
		w.Restart()

		first := ana.Get("/v1/files?in=library&limit=1").WantEach("files", "id", kept)
		ana.Get("/v1/files?in=library&cursor="+first.Text("next_cursor")).WantEach("files", "id", also).Want("next_cursor", "null")
		ben.Get("/v1/files?in=library&cursor="+first.Text("next_cursor")).Refused(400, "invalid_request")
		fetch(w, w.Agent.Get("/v1/files?in=project&project=p&user=ana").WantEach("files", "id", kept).Text("files/0/url"))
		ana.Get("/v1/files/"+lapsing).Refused(404, "not_found")
		add(w, "another project", kept).WantEach("blocks", "type", "consent_card")

		w.Admin.Delete("/v1/admin/users?id=ana").OK()
		ana.Get("/v1/files").Want("files", "[]")
		if status := w.As("").Get(strings.TrimPrefix(first.Text("files/0/url"), w.URL)).Status; status != http.StatusNotFound {
			w.T.Errorf("a deleted user's file answers %d", status)
		}
	})
}
