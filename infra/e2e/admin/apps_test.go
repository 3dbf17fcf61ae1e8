package admin_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

func TestAlwaysAskOutlivesTheManifestAndOnlyTightens(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		shop := newShop(w)
		actions := w.Admin.Get(shopPath+"/actions").WantEach("actions", "safety/asks", "never sometimes always always")
		for i, action := range actions.Each("actions", "id") {
			if waits := invoke(w, "u_1", action).Text("state") == "waiting"; waits != (actions.Each("actions", "safety/asks")[i] == "always") {
				t.Errorf("%s does not do what Safety says", action)
			}
		}

		w.Admin.Put(shopPath+"/actions/add/safety", object{"confirm": "always"}).OK()
		shop.Put("{id: shop, actions: []}")
		shop.Put(shopManifest)
		w.Admin.Get("/v1/admin/audit").Want("entries/0/detail", "added look, add, remove, pay; changed the app's own keys")
		invoke(w, "u_1", "add").Want("state", "waiting")
		shop.WantCalls("add", 1)
		w.Admin.Get(shopPath+"/actions").Want("actions/1/confirm", "always").Mentions("actions/1/safety/reasons", "in the console")

		for action, state := range map[string]string{"add": "done", "pay": "waiting"} {
			w.Admin.Put(shopPath+"/actions/"+action+"/safety", object{"confirm": nil}).OK()
			invoke(w, "u_1", action).Want("state", state)
		}
	})
}

func TestAnAdminSeesAtOnceWhatAnotherInstanceChanged(t *testing.T) {
	w := world.New(t)
	newShop(w)
	w.Admin.Get(shopPath).Want("off", "false")
	if err := registry.New(w.Service.Store, w.Service.Box).SetOff(t.Context(), "shop", true, "first"); err != nil {
		t.Fatal(err)
	}
	w.Admin.Get(shopPath).Want("off", "true")
}

func TestAnAppThatIsOffIsSentNothing(t *testing.T) {
	w := world.New(t)
	shop := newShop(w)
	added, card := invoke(w, "u_1", "add").Text("id"), invoke(w, "u_1", "pay").Card()
	w.Admin.Put(shopPath+"/off", object{"off": true}).OK()
	shop.Put(shopManifest)

	w.Admin.Get("/v1/admin/apps").Want("apps/0/off", "true")
	w.Agent.Get("/v1/actions").Want("actions", "[]")
	invoke(w, "u_1", "look").Refused(404, "unknown_action")
	w.User("u_1").Respond(card, "accept").Want("state", "failed")
	w.User("u_1").Undo(added).Want("state", "failed")
	shop.WantCalls("pay", 0)
	shop.WantCalls("remove", 0)

	w.Admin.Put(shopPath+"/off", object{"off": false}).OK()
	w.User("u_1").Undo(added).Want("state", "undone")
	w.Admin.Delete(shopPath).OK()
	invoke(w, "u_1", "look").Refused(404, "unknown_action")
}

// restAPI knows nothing of Tapgate. It returns its address, and what it has been sent.
func restAPI(t testing.TB) (string, func() []string) {
	var (
		mu   sync.Mutex
		seen []string
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, strings.TrimSpace(fmt.Sprintln(r.Method, r.URL, r.Header.Get("Authorization"), string(body))))
		_, _ = io.WriteString(w, `{"id": 9007199254740993}`)
	}))
	t.Cleanup(server.Close)
	return server.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(seen)
	}
}

func addNote(api string) object {
	headers := object{"Authorization": "Bearer {{secret.TOKEN}}"}
	return object{
		"name": "Add a note", "confirmTemplate": "Add {{text}}",
		"input":   object{"type": "object", "properties": object{"text": object{"type": "string"}}},
		"http":    object{"method": "POST", "url": api + "/notes", "headers": headers},
		"undo":    object{"action": "delete", "args": object{"id": "/result/id"}},
		"inverse": object{"id": "delete", "http": object{"method": "DELETE", "url": api + "/notes/{{id}}", "headers": headers, "body": nil}},
	}
}

func TestAnAppMadeWhollyInTheConsoleRunsAndUndoes(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		const notes = "/v1/admin/apps/notes"
		api, seen := restAPI(t)
		create := w.Admin.With("If-None-Match", "*")
		create.Put(notes, `{"id": "notes", "actions": []}`).OK()
		create.Put(notes, `{"id": "notes", "actions": []}`).Refused(409, "conflict")
		create.Put(notes+"/actions/add", addNote(api)).OK().Want("source", "console")
		create.Put(notes+"/actions/add", addNote(api)).Refused(409, "conflict")
		w.Admin.Get(notes+"/secrets").Want("missing_secrets", `["TOKEN"]`)
		w.Admin.Put(notes+"/secrets/TOKEN", object{"value": "hunter2"}).OK()
		w.Admin.Put(notes, `{"id": "notes", "name": "Notes", "actions": []}`).Want("action_count", "2").Want("missing_secrets", "[]")
		w.Restart()

		done := w.Agent.Invoke(object{"user": "u_1", "app": "notes", "action": "add", "args": object{"text": "milk"}, "offered": []string{"delete"}})
		w.User("u_1").Undo(done.Want("blocks/0/props/text", "Add milk").Text("id")).Want("state", "undone")
		if want := []string{`POST /notes Bearer hunter2 {"text":"milk"}`, "DELETE /notes/9007199254740993 Bearer hunter2"}; !slices.Equal(seen(), want) {
			t.Errorf("the API got %q", seen())
		}
		shown := w.Log()
		for _, path := range []string{"/v1/admin/apps", notes, notes + "/actions", notes + "/secrets", "/v1/admin/audit"} {
			shown += string(w.Admin.Get(path).OK().Body)
		}
		if strings.Contains(shown, "hunter2") {
			t.Error("the secret was shown again")
		}

		w.Admin.Delete(notes+"/actions/delete").Refused(409, "conflict").Mentions("detail", "add needs delete as its inverse")
		w.Admin.Delete(notes + "/actions/add").OK()
		w.Admin.Delete(notes + "/secrets/TOKEN").OK()
		w.Admin.Get(notes+"/actions").WantEach("actions", "id", "delete")
	})
}

func TestAManifestCannotBreakAConsoleAction(t *testing.T) {
	w := world.New(t)
	shop := newShop(w)
	w.Admin.Put(shopPath+"/actions/gift", object{
		"http": object{"method": "POST", "url": shop.URL}, "undo": object{"action": "remove", "args": object{}},
	}).OK()
	for actions, cause := range map[string]string{
		`[]`:                                 "gift needs remove",
		`[{"id": "remove"}, {"id": "gift"}]`: "made in the console",
		`[{"id": "remove", "runs": "client", "undo": {"action": "gift", "args": {}}}]`: "gift",
	} {
		w.Admin.Put(shopPath, `{"id": "shop", "url": "`+shop.URL+`", "actions": `+actions+`}`).Refused(422, "invalid_manifest").Mentions("detail", cause)
	}
	w.Admin.Put(shopPath, `{"id": "shop", "url": "`+shop.URL+`", "actions": [{"id": "remove", "input": {"properties": {"a": {}}}}]}`).OK()
	w.Admin.Put(shopPath+"/actions/peek", object{"http": object{"method": "POST", "url": shop.URL}, "preview": "remove"}).Refused(422, "invalid_manifest")

	shop.Put(shopManifest)
	w.Admin.Put(shopPath+"/actions/peek", object{"http": object{"method": "POST", "url": shop.URL}, "preview": "look"}).OK()
	w.Admin.Put(shopPath, `{"id": "shop", "url": "`+shop.URL+`", "actions": [{"id": "remove"}, {"id": "look", "risk": "write"}]}`).
		Refused(422, "invalid_manifest").Mentions("detail", "would break peek")
	w.Admin.Get(shopPath).WantEach("manifest/actions", "id", "look add remove pay")
}

func TestThePreviewIsTheRealCardAndStoresNothing(t *testing.T) {
	w := world.New(t)
	newShop(w)
	api, seen := restAPI(t)
	action, args := addNote(api), object{"text": "milk"}
	action["id"], action["confirm"] = "note", object{"title": "Save {{text}}?", "body": "Others see it.", "action": "Save"}
	action["input"].(object)["properties"].(object)["colour"] = object{"default": "yellow"}
	preview := w.Admin.Post(shopPath+"/preview", object{"action": action, "args": args}).OK().
		Want("card/props/title", "Save milk?").Want("line/props/text", "Add milk").Want("safety/asks", "always").Want("args_errors", "[]").
		Mentions("card/props/args", "yellow")
	w.Admin.Get(shopPath).Want("action_count", "4")

	w.Admin.Put(shopPath+"/actions/note", action).OK()
	actual := w.Agent.Invoke(object{"user": "u_1", "app": "shop", "action": "note", "args": args})
	for _, prop := range []string{"app", "title", "body", "action_label", "risk", "args"} {
		actual.Want("blocks/0/props/"+prop, preview.Text("card/props/"+prop))
	}
	w.Admin.Post(shopPath+"/preview", object{"action": "note", "args": object{"text": 1}}).Want("args_errors/0/pointer", "/text")

	action["inverse"].(object)["risk"] = "read"
	w.Admin.Post(shopPath+"/preview", object{"action": action}).Refused(422, "invalid_manifest").Want("errors/0/pointer", "/inverse/risk")
	action["inverse"].(object)["http"].(object)["method"] = "POST"
	w.Admin.Post(shopPath+"/preview", object{"action": action}).Mentions("findings", `"unguarded"`)

	action["confirmTemplate"], action["inverse"].(object)["risk"] = "Add {{txet}}", "mild"
	w.Admin.Post(shopPath+"/preview", object{"action": action}).Refused(422, "invalid_manifest").
		Mentions("errors", `"/confirmTemplate"`).Mentions("errors", `"/inverse/risk"`)
	if len(seen()) != 0 {
		t.Errorf("the API got %q", seen())
	}
}

func TestSimultaneousChangesAllHold(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		shop := newShop(w)
		for _, reply := range world.AtOnce(24, func(i int) world.Reply {
			switch i % 3 {
			case 0:
				return w.Admin.Put(fmt.Sprint(shopPath, "/secrets/S", i), object{"value": "v"})
			case 1:
				return w.Admin.Put(fmt.Sprint(shopPath, "/actions/a", i), object{"http": object{"method": "POST", "url": shop.URL}})
			default:
				return w.Admin.Put(shopPath, strings.Replace(shopManifest, "$URL", fmt.Sprint(shop.URL, "/", i), 1))
			}
		}) {
			reply.OK()
		}
		app := w.Admin.Get(shopPath).Want("action_count", "12")
		if secrets, trail := app.Each("secrets", ""), w.Admin.Get("/v1/admin/audit").Each("entries", "what"); len(secrets) != 8 || len(trail) != 26 {
			t.Errorf("secrets %q, trail %q", secrets, trail)
		}
	})
}
