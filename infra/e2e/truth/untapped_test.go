package truth_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestAWriteWhoseUndoCannotWorkAsks(t *testing.T) {
	const labels = `
  - {id: add, http: {method: POST, url: "$URL/labels"}, undo: {action: undo, args: {name: /args/name, owner: /result/owner}}}
  - id: undo
    input: {properties: {name: {type: string, maxLength: 5}, owner: {type: object}}}
    http: {method: DELETE, url: "$URL/{{owner.id}}/labels/{{name}}", headers: {Authorization: "Bearer {{secret.KEY}}"}}
`
	eachAPI(t, labels, func(_ *testing.T, a *api) {
		a.answers("POST /labels", 200, `{"owner":{"id":"o1"}}`)
		a.invoke("add", `{"name":"bug"}`).Want("state", "waiting") // its secret is not set
		a.setSecret("KEY", "hunter22")
		for _, args := range []string{`{"name":"too long"}`, `{"name":5}`, `{"name":".."}`, `{"name":""}`, `{}`} {
			a.invoke("add", args).WantEach("blocks", "type", "confirm_card")
		}
		a.wantRequests()

		// One that was foreseen says nothing of the next.
		a.ada.Respond(a.invoke("add", `{"name":"too long"}`).Card(), "accept").Want("undo/state", "unavailable")
		a.ada.Undo(a.invoke("add", `{"name":"bug"}`).Want("state", "done").Text("id")).Want("state", "undone")
		a.wantRequests("POST /labels", "POST /labels", "DELETE /o1/labels/bug")
	})
}

func TestAResultThatGivesNoUndoMakesTheActionAskThatUser(t *testing.T) {
	eachAPI(t, notes, func(t *testing.T, a *api) {
		a.answers("POST /notes", 200, `{"data":{"id":7}}`)
		a.invoke("add", `{}`).Want("undo/state", "unavailable")
		if !strings.Contains(a.Log(), `"UndoUnavailable":1`) {
			t.Error("the admin is not alerted")
		}
		a.answers("POST /notes", 200, `{"id":7}`)
		a.invoke("add", `{}`).Want("state", "waiting")
		a.invoke("add", `{}`, object{"user": "bo"}).Want("state", "done")

		a.apply(notes).OK()
		a.setSecret("OTHER", "setting")
		a.Restart()
		a.invoke("add", `{}`).Want("state", "waiting")
		a.apply(strings.Replace(notes, "Add note", "Add a note", 1)).OK()
		a.invoke("add", `{}`).Want("state", "done")
	})
}

func TestAStoredReadThatDeletesAsks(t *testing.T) {
	eachAPI(t, notes, func(t *testing.T, a *api) {
		stored := &manifest.App{ID: "old", Actions: []*manifest.Action{
			{ID: "look", Risk: manifest.Read, HTTP: &manifest.HTTP{Method: "DELETE", URL: a.site.URL + "/notes"}},
			{ID: "buy", Preview: "look", HTTP: &manifest.HTTP{Method: "POST", URL: a.site.URL + "/orders"}},
		}}
		stored.FillDefaults()
		if _, err := a.Service.Registry.PutApp(t.Context(), stored, "test"); err != nil {
			t.Fatal(err)
		}
		a.invoke("buy", `{}`, object{"app": "old"}).Want("state", "failed")
		asked := a.invoke("look", `{}`, object{"app": "old"})
		a.wantRequests()
		a.ada.Respond(asked.Card(), "accept").Want("state", "done")
		a.wantRequests("DELETE /notes")
	})
}

func TestAcceptingGoesByTodaysSchemaAndIgnoresTheIncidental(t *testing.T) {
	refunds := func(most, headers string) string {
		return `
  - id: refund
    confirm: always
    input: {properties: {amount: {maximum: ` + most + `}}}
    http: {method: POST, url: "$URL/refunds", headers: {` + headers + `}}
    undo: {action: undo, args: {}}
  - {id: undo, http: {method: DELETE, url: "$URL/refunds", headers: {` + headers + `}}}
`
	}
	eachAPI(t, refunds("1000", "X-Shop: a"), func(_ *testing.T, a *api) {
		large, small, other := a.invoke("refund", `{"amount":900}`), a.invoke("refund", `{"amount":5}`), a.invoke("refund", `{"amount":6}`)
		a.apply(refunds("100", "x-shop: a, User-Agent: Shop/2")).OK()
		a.ada.Respond(large.Card(), "accept").Want("state", "failed").Want("error_code", "changed").Mentions("error", "at most 100")
		a.ada.Respond(small.Card(), "accept").Want("state", "done")
		a.apply(refunds("100", "X-Shop: a, User-Agent: Shop/3")).OK()
		a.ada.Undo(small.Text("id")).Want("state", "undone")

		a.apply(refunds("100", "X-Shop: b")).OK()
		a.ada.Respond(other.Card(), "accept").Want("state", "failed").Want("error_code", "changed")
		a.wantRequests("POST /refunds", "DELETE /refunds")
	})
}
