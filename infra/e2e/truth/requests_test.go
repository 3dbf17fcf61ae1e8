package truth_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/invocation"
)

func TestAValueCannotClimbOutOfItsPath(t *testing.T) {
	const own = `
  - {id: get, risk: read, http: {method: GET, url: "$URL/users/{{tapgate.user}}/notes/{{id}}"}}
  - {id: delete, risk: destructive, http: {method: DELETE, url: "$URL/users/{{tapgate.user}}/notes/{{id}}"}}
`
	eachAPI(t, own, func(_ *testing.T, a *api) {
		for _, action := range []string{"get", "delete"} {
			for _, id := range []string{`../../u_2/notes/7`, `7/../../../u_2/notes/7`, `..%2f..%2fu_2`, `..\\..\\u_2`, `/`} {
				a.invoke(action, `{"id":"`+id+`"}`).Want("state", "failed").Want("blocks", "[]").Mentions("error", "part of a path")
			}
		}
		a.invoke("get", `{"id":"7"}`, object{"user": "ada/../u_2"}).Want("state", "failed")
		a.invoke("get", `{"id":"group/a..b"}`).Want("state", "done")
		a.wantRequests("GET /users/ada/notes/group%2Fa..b")
	})
}

func TestNothingIsSentWithoutItsFilter(t *testing.T) {
	const contacts = `
  - {id: import, http: {method: POST, url: "$URL/imports"}, undo: {action: undo, args: {ids: /result/ids}}}
  - {id: undo, http: {method: DELETE, url: "$URL/contacts?id={{ids}}&hard={{hard}}"}}
  - {id: find, risk: read, input: {required: [ids]}, http: {method: GET, url: "$URL/contacts?id={{ids}}"}}
`
	eachAPI(t, contacts, func(_ *testing.T, a *api) {
		for _, ids := range []string{`[]`, `null`, `""`, `[null]`} {
			a.answers("POST /imports", 200, `{"ids":`+ids+`}`)
			done := a.invoke("import", `{}`, object{"user": ids}).Want("undo/state", "unavailable").WantEach("blocks", "props/trace", "no_undo")
			a.User(ids).Undo(done.Text("id")).Refused(409, "not_undoable")
			a.invoke("find", `{"ids":`+ids+`}`).Want("state", "failed").Mentions("error", "{{ids}} is empty")
			a.wantRequests("POST /imports")
		}
		a.answers("POST /imports", 200, `{"ids":[1,2]}`)
		a.ada.Undo(a.invoke("import", `{}`).Text("id")).Want("state", "undone")
		a.wantRequests("POST /imports", "DELETE /contacts?id=1&id=2")
	})
}

func TestTheAppGetsBackTheTrueValueThatNobodyElseSees(t *testing.T) {
	const tickets = `
  - {id: look, risk: read, http: {method: GET, url: "$URL/tickets", headers: {X-Tenant: "{{secret.TENANT}}"}}}
  - id: open
    preview: look
    http: {method: POST, url: "$URL/tickets?after={{preview.last}}", headers: {X-Tenant: "{{secret.TENANT}}"}}
    undo: {action: undo, args: {id: /result/id}}
  - {id: undo, http: {method: DELETE, url: "$URL/tickets/{{id}}"}}
`
	eachAPI(t, tickets, func(t *testing.T, a *api) {
		a.setSecret("TENANT", "acme")
		a.answers("GET /tickets", 200, `{"last":"acme-1041"}`)
		a.answers("POST /tickets", 200, `{"id":"acme-1042","link":"/t?k=%61c\\u006d&#101;"}`)
		done := a.invoke("open", `{}`).Want("result", `{"id":"[redacted]-1042","link":"/t?k=[redacted]"}`)
		a.on("DELETE /tickets/acme-1042", func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusConflict)
			_, _ = io.WriteString(w, `{"error":"`+r.URL.Path+` is locked"}`)
		})
		a.ada.Undo(done.Text("id")).Want("error", "/tickets/[redacted]-1042 is locked")
		a.wantRequests("GET /tickets", "POST /tickets?after=acme-1041", "DELETE /tickets/acme-1042")

		item, err := a.Service.Store.Get(t.Context(), invocation.ID(done.Text("id")).Key())
		for name, value := range item {
			if text, _ := value.(string); strings.Contains(text, "acme") {
				t.Errorf("the table holds the secret, in %s", name)
			}
		}
		if err != nil {
			t.Error(err)
		}
	})
}

func TestAManifestThatCouldBeSteeredIsRefusedAtLoad(t *testing.T) {
	eachAPI(t, notes, func(_ *testing.T, a *api) {
		a.apply(` [{id: a, http: {method: POST, url: "$URL/api", body: {query: 'mutation { close(id: "{{id}}") { id } }'}}}]`).
			Refused(422, "invalid_manifest").Mentions("detail", `"variables"`)
		for _, method := range []string{"PUT", "patch", "DELETE"} {
			a.apply(` [{id: a, risk: read, http: {method: `+method+`, url: "$URL/api"}}]`).Refused(422, "invalid_manifest").Want("errors/0/pointer", "/actions/0/risk")
		}
		a.apply(` [{id: a, risk: read, http: {method: POST, url: "$URL/graphql", body: {query: 'query($id: ID) { a(id: $id) }', variables: {id: "{{id}}"}}}}]`).OK()
		a.apply(` [{id: a, risk: read, http: {method: POST, url: "$URL/search", body: {query: "{{words}}"}}}]`).OK()
	})
}
