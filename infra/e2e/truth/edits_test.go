package truth_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const issues = `
  - {id: get, risk: read, hidden: true, input: {properties: {number: {}}}, http: {method: GET, url: "$URL/issues/{{number}}"}}
  - id: edit
    before: get
    input: {properties: {number: {type: integer}, title: {type: string}, body: {type: string}, labels: {type: array}, notify: {}, reason: {}}, required: [number]}
    http: {method: PATCH, url: "$URL/issues/{{number}}", body: {title: "{{title}}", body: "{{body}}", labels: "{{labels}}", notify: "{{notify}}"}}
    editable: [title]
    undo:
      action: edit
      args: {number: /args/number, title: /before/title, body: /before/body, labels: /before/labels/*/id, notify: {value: false}}
`

// tracker is an API with one issue.
type tracker struct {
	*api
	issue   map[string]any
	version int
	silent  bool   // a write answers 204
	tagged  bool   // it has ETags
	onRead  func() // after the next read
}

func eachTracker(t *testing.T, test func(*testing.T, *tracker)) {
	eachAPI(t, issues, func(t *testing.T, a *api) {
		k := &tracker{api: a, issue: object{"title": "A", "body": "Text", "labels": []object{{"id": 1}}}}
		a.on("GET /issues/7", k.serve)
		a.on("PATCH /issues/7", k.serve)
		test(t, k)
	})
}

func (k *tracker) serve(w http.ResponseWriter, r *http.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	tag := fmt.Sprintf(`"%d"`, k.version)
	if r.Method == http.MethodPatch {
		if wanted := r.Header.Get("If-Match"); wanted != "" && wanted != tag {
			w.WriteHeader(http.StatusPreconditionFailed)
			return
		}
		body, _ := io.ReadAll(r.Body)
		for name, value := range jsonval.Members(body) {
			if k.issue[name] = value; name == "labels" {
				k.issue[name] = raw(regexp.MustCompile(`\d+`).ReplaceAll(value, []byte(`{"id":$0}`)))
			}
		}
		if k.version++; k.silent {
			w.WriteHeader(http.StatusNoContent)
			return
		}
	} else if k.tagged {
		w.Header().Set("ETag", tag)
	}
	_, _ = w.Write(jsonval.Of(k.issue))
	if then := k.onRead; then != nil && r.Method == http.MethodGet {
		k.onRead = nil
		then()
	}
}

func (k *tracker) change(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.version++
	do()
}

func (k *tracker) wantIssue(name, want string) {
	k.T.Helper()
	k.mu.Lock()
	defer k.mu.Unlock()
	if got := jsonval.Text(jsonval.Of(k.issue[name])); got != want {
		k.T.Errorf("its %s is %s, want %s", name, got, want)
	}
}

const readIssue, editIssue = "GET /issues/7", "PATCH /issues/7"

// withCard is a proposal from a build that cannot draw Undo.
func (k *tracker) withCard(args string) world.Reply {
	k.T.Helper()
	return k.Agent.With("Tapgate-Blocks", "confirm_card").Invoke(proposal("edit", args)).Want("state", "waiting")
}

func TestAnEditIsUndoneWithTheOldValues(t *testing.T) {
	eachTracker(t, func(t *testing.T, k *tracker) {
		id := k.invoke("edit", `{"number":7,"title":"B","labels":[2,3]}`).Want("state", "done").Want("undo/state", "available").Text("id")
		k.wantRequests(readIssue, editIssue)
		k.change(func() { k.issue["body"] = "Someone else's" })
		k.ada.Undo(id).Want("state", "undone")
		if got := k.wantRequests(readIssue, editIssue)[1].Body; got != `{"title":"A","labels":[1],"notify":false}` {
			t.Errorf("the inverse was %s", got)
		}
		k.wantIssue("body", "Someone else's")
	})
}

func TestUndoNeverOverwritesALaterChange(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		for _, silent := range []bool{false, true} {
			k.change(func() { k.silent = silent })
			older := k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")
			newer := k.invoke("edit", `{"number":7,"title":"C"}`).Text("id")
			k.change(func() { k.requests = nil })
			k.ada.Undo(older).Want("state", "failed").Want("error_code", "overtaken").Mentions("error", "has been changed since")
			k.wantRequests(readIssue)
			k.ada.Undo(newer).Want("state", "undone")
			k.ada.Undo(older).Want("state", "undone")
			k.wantIssue("title", "A")
		}
	})
}

func TestAnETagStopsAChangeThatComesAfterTheCheck(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		k.change(func() { k.tagged = true })
		id := k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")
		k.change(func() { k.onRead = func() { k.version, k.issue["title"] = k.version+1, "C" } })
		k.ada.Undo(id).Want("state", "failed").Want("error_code", "overtaken")
		k.wantIssue("title", "C")
		k.change(func() { k.issue["title"] = "B" })
		k.ada.Undo(id).Want("state", "undone")
	})
}

func TestAnEditThatCouldNotBeTakenBackAsks(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		asks := func(args string) {
			k.T.Helper()
			asked := k.invoke("edit", args).Want("state", "waiting")
			k.wantRequests(readIssue)
			k.ada.Respond(asked.Card(), "accept").Want("state", "done").Want("undo/state", "unavailable")
			k.change(func() { k.requests = nil })
		}
		k.change(func() { k.issue["body"] = nil }) // which its schema refuses
		asks(`{"number":7,"body":"B"}`)
		k.change(func() { delete(k.issue, "body") })
		asks(`{"number":7,"body":"B"}`)
		asks(`{"number":7,"title":"B","reason":"no old value"}`)
		k.change(func() { k.issue["title"] = "A" })
		k.answers(readIssue, 500, "")
		asks(`{"number":7,"title":"C"}`)

		k.on(readIssue, k.serve)
		k.invoke("edit", `{"number":7,"title":"D"}`).Want("state", "done")
	})
}

func TestACardShowsOldAndNewAndHoldsToThem(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		title, body, stale := k.withCard(`{"number":7,"title":"B"}`), k.withCard(`{"number":7,"body":"New"}`), k.withCard(`{"number":7,"title":"C"}`)
		title.Want("blocks/0/props/args/1/old", "A").Want("blocks/0/props/args/1/value", "B")
		k.ada.Respond(body.Card(), "accept").Want("state", "done")
		k.ada.Post("/v1/cards/"+title.Card()+"/respond", object{"action": "accept", "content": object{"title": "Mine"}}).Want("state", "done")
		k.change(func() { k.requests = nil })
		k.ada.Respond(stale.Card(), "accept").Want("state", "failed").Want("error_code", "overtaken")
		k.wantRequests(readIssue)

		k.ada.Undo(title.Text("id")).Want("state", "undone")
		k.wantIssue("title", "A")
		k.wantIssue("body", "New")
	})
}

func TestWhatAnEditAlsoChangedIsRestoredToo(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		k.on(editIssue, func(w http.ResponseWriter, r *http.Request) {
			k.change(func() { k.issue["body"] = "" }) // unless it is given
			k.serve(w, r)
		})
		k.ada.Undo(k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")).Want("state", "undone")
		k.wantIssue("body", "Text")
	})
}

func TestAWriteThatAnswersWithTheOldValuesCanBeUndone(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		k.on(editIssue, func(w http.ResponseWriter, r *http.Request) {
			k.change(func() { _, _ = w.Write(jsonval.Of(k.issue)) })
			k.serve(httptest.NewRecorder(), r)
		})
		k.ada.Undo(k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")).Want("state", "undone")
		k.wantIssue("title", "A")
	})
}

func TestAnOldValueThatHoldsASecretIsNeitherShownNorRestored(t *testing.T) {
	eachTracker(t, func(t *testing.T, k *tracker) {
		k.setSecret("KEY", "sk_live_0123456789")
		k.apply(strings.Replace(issues, "method: PATCH,", `method: PATCH, headers: {X-Key: "{{secret.KEY}}"},`, 1)).OK()
		k.change(func() { k.issue["title"] = "The key is sk_live_0123456789" })
		wantNoneOf(t, k.invoke("edit", `{"number":7,"title":"B"}`).Want("state", "waiting"), "The key is")
	})
}

func TestAHiddenActionServesOnlyOtherActions(t *testing.T) {
	eachAPI(t, `
  - {id: add, http: {method: POST, url: "$URL/notes"}, undo: {action: drop, args: {id: /result/id}}}
  - {id: drop, hidden: true, risk: destructive, http: {method: DELETE, url: "$URL/notes/{{id}}"}}
`, func(t *testing.T, a *api) {
		wantNoneOf(t, a.Agent.Get("/v1/actions").WantEach("actions", "action", "add"), "drop")
		a.invoke("drop", `{"id":7}`).Refused(404, "unknown_action")
		a.ada.Undo(a.invoke("add", `{}`).Want("state", "done").Text("id")).Want("state", "undone")
		a.wantRequests("POST /notes", "DELETE /notes/7")
	})
}

func TestAPreviewGetsTheArgumentsThatItLists(t *testing.T) {
	eachAPI(t, `
  - {id: quote, risk: read, input: {properties: {cart: {}}}, http: {method: POST, url: "$URL/quote"}}
  - {id: pay, preview: quote, input: {properties: {cart: {}, note: {}}}, http: {method: POST, url: "$URL/pay"}}
`, func(t *testing.T, a *api) {
		a.invoke("pay", `{"cart":1,"note":"x"}`).Want("state", "waiting")
		if got := a.wantRequests("POST /quote")[0].Body; got != `{"cart":1}` {
			t.Errorf("got %s", got)
		}
	})
}
