package truth_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func TestUndoLeavesAChangeThatCameWhileTheWriteRan(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		for _, silent := range []bool{false, true} {
			k.change(func() {
				k.silent, k.issue["body"] = silent, "Text"
				k.onRead = func() { k.issue["body"] = "Bo's" }
			})
			k.ada.Undo(k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")).Want("state", "undone")
			k.wantIssue("title", "A")
			k.wantIssue("body", "Bo's")
		}
	})
}

func TestARetryDoesNotReplaceALaterChange(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		k.apply(strings.Replace(issues, "before: get", "before: get\n    idempotent: true", 1)).OK()
		try := func() world.Reply {
			return k.Agent.With("Idempotency-Key", "same").Invoke(proposal("edit", `{"number":7,"title":"B"}`))
		}
		k.answers(editIssue, 504, "")
		try().Want("state", "unknown")
		k.on(editIssue, k.serve)
		k.change(func() { k.issue["title"] = "Bo's" })
		try().Want("state", "unknown").Want("error_code", "overtaken")
		k.wantIssue("title", "Bo's")

		k.change(func() { k.issue["title"] = "B" }) // as if the first try had landed
		k.ada.Undo(try().Want("state", "done").Text("id")).Want("state", "undone")
		k.wantIssue("title", "A")
	})
}

func TestAnEditThatTheAppHasYetToMakeHasNoUndoAndTheNextAsks(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		for user, status := range map[string]int{"ada": 202, "bo": 204} {
			k.answers(editIssue, status, "")
			k.invoke("edit", `{"number":7,"title":"B"}`, object{"user": user}).Want("state", "done").Want("undo/state", "unavailable")
			k.invoke("edit", `{"number":7,"title":"C"}`, object{"user": user}).Want("state", "waiting")
		}
	})
}

func TestAnUndoThatTheAppIgnoresIsNotUndone(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		id := k.invoke("edit", `{"number":7,"title":"B"}`).Text("id")
		k.answers(editIssue, 200, `{}`)
		k.ada.Undo(id).Want("state", "unknown").Mentions("error", "does not show all of the old values")
	})
}

func TestAnEditThatAddsAKeyToAnObjectAsks(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		k.apply(strings.Replace(issues, "body: {type: string}", "body: {}", 1)).OK()
		k.change(func() { k.issue["body"] = object{"a": 1} })
		k.invoke("edit", `{"number":7,"body":{"b":2}}`).Want("state", "waiting")
		k.invoke("edit", `{"number":7,"body":{"a":2}}`).Want("state", "done")
	})
}

func TestADeleteIsUndoneUnlessSomethingHasTakenItsPlace(t *testing.T) {
	eachAPI(t, `
  - {id: get, risk: read, hidden: true, http: {method: GET, url: "$URL/tags/{{name}}"}}
  - {id: make, hidden: true, http: {method: POST, url: "$URL/tags"}}
  - {id: drop, before: get, http: {method: DELETE, url: "$URL/tags/{{name}}"}, undo: {action: make, args: {name: /args/name, color: /before/color}}}
`, func(t *testing.T, a *api) {
		a.answers("GET /tags/bug", 200, `{"color":"red"}`)
		a.on("DELETE /tags/bug", func(http.ResponseWriter, *http.Request) { a.answers("GET /tags/bug", 404, "") })
		id := a.invoke("drop", `{"name":"bug"}`).Want("undo/state", "available").Text("id")
		a.answers("GET /tags/bug", 200, `{"color":"blue"}`)
		a.ada.Undo(id).Want("error_code", "overtaken")
		a.answers("GET /tags/bug", 404, "")
		a.ada.Undo(id).Want("state", "undone")
		const read = "GET /tags/bug"
		if got := a.wantRequests(read, "DELETE /tags/bug", read, read, read, "POST /tags")[5].Body; got != `{"color":"red","name":"bug"}` {
			t.Errorf("got %s", got)
		}
	})
}

func TestAnOutageOfTheReadCostsNoTap(t *testing.T) {
	eachTracker(t, func(_ *testing.T, k *tracker) {
		for _, status := range []int{503, 429} {
			asked := k.withCard(fmt.Sprintf(`{"number":7,"title":"%d"}`, status))
			k.answers(readIssue, status, "")
			k.ada.Respond(asked.Card(), "accept").Want("state", "ready")
			k.on(readIssue, k.serve)
			k.Advance(time.Minute)
			k.reaches(asked, "state", "done")
		}
	})
}

func TestAWriteThatGainsABeforeWhileItWaitsIsNotSentUntapped(t *testing.T) {
	const plain = `
  - {id: get, risk: read, http: {method: GET, url: "$URL/note"}}
  - {id: undo, http: {method: PUT, url: "$URL/note"}}
  - {id: edit, idempotent: true, http: {method: POST, url: "$URL/note"}, undo: {action: undo, args: {id: /result/id}}}
`
	eachAPI(t, plain, func(_ *testing.T, a *api) {
		try := func() world.Reply { return a.Agent.With("Idempotency-Key", "same").Invoke(proposal("edit", `{}`)) }
		a.answers("POST /note", 504, "")
		try().Want("state", "unknown")
		a.apply(strings.Replace(plain, "undo: {action: undo, args: {id: /result/id}}", "before: get, undo: {action: undo, args: {id: /before/id}}", 1)).OK()
		try().Want("error_code", "changed")
		a.wantRequests("POST /note")
	})
}
