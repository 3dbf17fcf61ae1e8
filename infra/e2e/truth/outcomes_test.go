package truth_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestA200ThatSaysNoIsNotDoneOrUndone(t *testing.T) {
	eachAPI(t, notes, func(_ *testing.T, a *api) {
		for _, c := range []struct{ body, state, reason string }{
			{`{"ok":false,"error":"channel_not_found"}`, "failed", "channel_not_found"},
			{`{"data":{"add":null},"errors":[{"message":"Not allowed"}]}`, "failed", "Not allowed"},
			{`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Bad id"}}`, "failed", "Bad id"},
			{`{"data":{"a":{"id":1},"b":null},"errors":[{"message":"No b"}]}`, "unknown", "No b"},
			{`<!DOCTYPE html><h1>Sign in</h1>`, "unknown", "web page"},
		} {
			a.answers("POST /notes", 200, c.body)
			a.invoke("add", `{}`).Want("state", c.state).Mentions("message", c.reason)

			a.answers("POST /notes", 200, `{"id":7}`)
			a.answers("DELETE /notes/7", 200, c.body)
			a.ada.Undo(a.invoke("add", `{}`).Text("id")).Want("state", c.state).Mentions("error", c.reason)
		}
	})
}

func TestFailIfReplacesTheDefault(t *testing.T) {
	withFailIf := func(condition string) string {
		return strings.Replace(notes, `url: "$URL/notes"}`, `url: "$URL/notes", failIf: `+condition+`}`, 1)
	}
	eachAPI(t, withFailIf(`{properties: {errno: {minimum: 1}}, required: [errno]}`), func(_ *testing.T, a *api) {
		a.answers("POST /notes", 200, `{"errno":3,"message":"Disk full"}`)
		a.invoke("add", `{}`).Want("state", "failed").Want("error", "Disk full")
		a.answers("POST /notes", 200, `{"id":7,"errno":0,"ok":false}`)
		a.invoke("add", `{}`).Want("state", "done")

		a.apply(withFailIf(`{properties: {errno: {minimum: 1}}}`)).Refused(422, "invalid_manifest").Mentions("detail", "add required")
	})
}

func TestA202IsToldAsAccepted(t *testing.T) {
	eachAPI(t, notes, func(t *testing.T, a *api) {
		a.answers("POST /notes", 202, `{"id":7}`)
		a.answers("DELETE /notes/7", 202, ``)
		accepted := a.invoke("add", `{"text":"Hi"}`, object{"say": "Your note is live"}).
			Want("caveat", "accepted").Mentions("message", "was accepted").Mentions("blocks/0/props/text", "accepted")
		wantNoneOf(t, accepted, "is live", "is done")
		a.ada.Undo(accepted.Text("id")).Want("caveat", "accepted")
		wantNoneOf(t, a.read(accepted).Mentions("message", "asked to undo"), "undid")
	})
}

func TestARepeatFromAnotherTurnSaysThatNothingNewRan(t *testing.T) {
	eachAPI(t, notes, func(_ *testing.T, a *api) {
		inTurn := func(turn string) object { return proposal("add", `{}`, object{"turn": turn}) }
		agent := a.Agent.With("Idempotency-Key", "call_0")
		agent.Invoke(inTurn("t1")).Want("repeat", "").Want("message", "Add note is done.")
		agent.Invoke(inTurn("t1")).Want("repeat", "true").Want("message", "Add note is done.")
		agent.Invoke(inTurn("t2")).Want("repeat", "true").Mentions("message", "nothing new ran")
		a.wantRequests("POST /notes")
	})
}

func TestANoticeOfDoubtStaysToSayHowItTurnedOut(t *testing.T) {
	eachAPI(t, notes, func(_ *testing.T, a *api) {
		a.answers("POST /notes", 500, ``)
		for verdict, trace := range map[string]string{"failed": "failed", "done": "no_undo"} {
			doubted := a.invoke("add", `{}`).WantEach("blocks", "props/trace", "unknown").
				Want("app_idempotency_key", a.wantRequests("POST /notes")[0].Header.Get("Idempotency-Key"))
			a.Admin.Post("/v1/admin/invocations/"+doubted.Text("id")+"/resolve", object{"state": verdict}).OK()
			a.ada.Get("/v1/cards/"+doubted.Text("blocks/0/id")).Want("props/trace", trace)
		}
	})
}

func TestAnApprovedCardFollowsItsUndo(t *testing.T) {
	eachAPI(t, notes, func(_ *testing.T, a *api) {
		asked := a.Agent.With("Tapgate-Blocks", "").Invoke(proposal("add", `{}`))
		a.ada.Respond(asked.Card(), "accept").Want("blocks/0/props/undo/state", "available")
		a.ada.Undo(asked.Text("id")).Want("state", "undone")
		a.ada.Get("/v1/cards/"+asked.Card()).Want("props/outcome", "done").Want("props/undo/state", "undone")
	})
}

func TestSupportCanReadAUsersDayAndTheUnknownInOrder(t *testing.T) {
	eachAPI(t, notes+`  - {id: look, risk: read, http: {method: GET, url: "$URL/notes"}}`, func(t *testing.T, a *api) {
		a.answers("POST /notes", 500, ``)
		var newestFirst, times []string
		for range 7 {
			a.Advance(time.Hour)
			a.invoke("look", `{}`).OK()
			write := a.invoke("add", `{}`)
			newestFirst, times = slices.Insert(newestFirst, 0, write.Text("id")), slices.Insert(times, 0, url.QueryEscape(write.Text("created_at")))
		}
		a.Admin.Get("/v1/invocations?user=ada&writes=true&since="+times[3]+"&until="+times[1]).WantEach("invocations", "id", strings.Join(newestFirst[2:4], " "))
		a.Admin.Get("/v1/invocations?user=ada&since="+times[1]+"&until="+times[3]).Want("invocations", "[]")
		a.Admin.Get("/v1/invocations?user=ada&since=yesterday").Refused(400, "invalid_request")

		var listed []string
		for cursor := ""; cursor != "null"; {
			page := a.Admin.Get("/v1/admin/invocations?state=unknown&limit=3&cursor=" + cursor).OK()
			listed, cursor = append(listed, page.Each("invocations", "id")...), page.Text("next_cursor")
		}
		if !slices.Equal(listed, newestFirst) {
			t.Errorf("listed %v, want %v", listed, newestFirst)
		}
	})
}
