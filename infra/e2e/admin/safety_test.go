package admin_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

func TestSafetySaysAlwaysExactlyWhenTheInverseCanNeverWork(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		newShop(w)
		api, _ := restAPI(w.T)
		w.Admin.Put(shopPath+"/secrets/SET", object{"value": "hunter2"}).OK()
		takesID := object{"type": "object", "properties": object{"id": object{}}, "required": []string{"id"}}
		for _, c := range []struct {
			args         object
			path         string
			input        object
			asks, reason string
			state        string
		}{
			{object{"id": "/result/id"}, "/{{id}}?key={{secret.SET}}", takesID, "sometimes", "not offered", "done"},
			{object{"id": "/result/id"}, "/{{id}}?key={{secret.UNSET}}", takesID, "always", "UNSET", "waiting"},
			{object{}, "/", takesID, "always", "needs the argument id", "waiting"},
			{object{"id": "/result/id", "more": "/result/id"}, "/{{id}}", takesID, "always", "does not take the argument more", "waiting"},
			{object{}, "/{{id}}", object{"type": "object"}, "always", "cannot be sent", "waiting"},
			{object{"id": "/args/text"}, "/{{id}}", object{"properties": object{"id": object{"maxLength": 2}}}, "sometimes", "refused by the inverse's schema", "waiting"},
		} {
			action := addNote(api)
			action["http"] = object{"method": "POST", "url": api}
			action["undo"] = object{"action": "delete", "args": c.args}
			action["inverse"] = object{"id": "delete", "input": c.input, "http": object{"method": "DELETE", "url": api + c.path}}
			w.Admin.Put(shopPath+"/actions/note", action).OK().Want("safety/asks", c.asks).Mentions("safety/reasons", c.reason)
			w.Agent.Invoke(object{"user": "u_1", "app": "shop", "action": "note", "args": object{"text": "milk"}, "offered": []string{"delete"}}).
				Want("state", c.state)
		}
	})
}

func TestAnUndoThatGotNoArgumentsShowsUntilTheManifestChanges(t *testing.T) {
	world.Each(t, func(_ *testing.T, w *world.World) {
		shop := newShop(w)
		w.Admin.Get(shopPath).Want("undo_failed", "[]")
		shop.Answers("add", 200, `{}`)
		invoke(w, "u_1", "add").Want("undo/state", "unavailable")

		w.Admin.Get("/v1/admin/apps").Want("apps/0/undo_failed", `["add"]`)
		w.Admin.Get(shopPath+"/actions").WantEach("actions", "undo_failed", "false true false false").
			Mentions("actions/1/safety/reasons", "An earlier result did not give its inverse the arguments")
		invoke(w, "u_1", "add").Want("state", "waiting")

		shop.Put(shopManifest + "  - {id: more}")
		w.Admin.Get(shopPath).Want("undo_failed", "[]")
	})
}

// An earlier release stored actions that would now be refused.
func TestActionsStoredUnderOlderRulesAskAndCanBeMendedOneByOne(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		shop := newShop(w)
		old := func(id string, risk manifest.Risk, method, body string) *manifest.Action {
			return &manifest.Action{
				ID: id, Name: id, Risk: risk, Runs: manifest.OnServer, TimeoutSeconds: 15, CardTimeoutSeconds: 3600,
				HTTP: &manifest.HTTP{Method: method, URL: shop.URL, Body: jsonval.Value(body)},
			}
		}
		const injectable = `{"query":"mutation { tag(name: \"{{name}}\") { id } }"}`
		must.Get(w.Service.Registry.EditManifest(t.Context(), "shop", registry.Entry{}, func(draft *registry.Draft) error {
			draft.Console = []*manifest.Action{
				old("purge", manifest.Read, "DELETE", "null"), old("tag", manifest.Write, "POST", injectable), old("untag", manifest.Write, "POST", injectable),
			}
			return nil
		}))
		w.Restart()
		stored := w.Admin.Get(shopPath+"/actions").Want("actions/4/risk", "write").Want("actions/4/safety/asks", "always")
		invoke(w, "u_1", "purge").Want("state", "waiting")

		shop.Put(shopManifest + "  - {id: more}")
		w.Admin.Put(shopPath+"/actions/tag", stored.Text("actions/5/definition")).Refused(422, "invalid_manifest").Mentions("detail", "variables")
		having(w, stored.Text("actions/5/revision")).Put(shopPath+"/actions/tag", restAction(shop.URL, "write")).OK()
		w.Admin.Get(shopPath+"/actions").Want("actions/7/definition/http/body", injectable)
	})
}
