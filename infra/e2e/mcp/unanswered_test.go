package mcp_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func TestAnOrdinaryResultAfterAnUnansweredFormClaimsNoSuccess(t *testing.T) {
	onEachRevision(t, func(t *testing.T, a *asker) {
		for caveat, leave := range map[string]func(card string){
			"declined": func(card string) { a.user.Respond(card, "decline").OK() },
			"expired":  func(string) { a.Advance(time.Hour) },
		} {
			id := a.Agent.Invoke(world.Object{
				"user": "u_1", "app": "asker", "action": "note", "args": askArgs{form, 1}, "offered": []string{"wipe"}, "say": "Imported your contacts",
			}).Text("id")
			leave(a.settled(id).Card())
			a.Eventually("the call ends", func() bool { return a.settled(id).Text("state") == "done" })
			ended := a.settled(id).Want("caveat", "question_"+caveat).Mentions("message", caveat).Want("undo/state", "unavailable").
				WantEach("blocks", "type", "form_card notice_card").Mentions("blocks/1/fallback_text", caveat)
			if text := string(ended.Body); strings.Contains(text, "Imported") || strings.Contains(text, "is done") || strings.Contains(text, "was done") {
				t.Errorf("it claims success: %s", text)
			}
		}
		if got := a.wiped.Load(); got != 0 {
			t.Errorf("the inverse ran %d times", got)
		}
	})
}

func TestAnAnsweredFormShowsOnlyItsUserWhatWasSent(t *testing.T) {
	onEachRevision(t, func(_ *testing.T, a *asker) {
		id := a.start(form, 2)
		a.send(a.settled(id).Card(), `{"team":"a"}`).OK()
		a.send(a.settled(id).Card(), `{"team":"b"}`).OK()
		a.settled(id).Want("caveat", "").WantEach("blocks", "props/content/team", " ")
		a.user.Get("/v1/invocations/"+id).WantEach("blocks", "props/content/team", "a b")
	})
}

func TestAnAnswerThatCannotReachTheAppIsAskedAgainWithItsValues(t *testing.T) {
	onRevision(t, "2026-07-28", func(_ *testing.T, a *asker) {
		id := a.start(form, 1)
		first := a.settled(id).Card()
		a.down.Store(true)
		again := a.send(first, `{"team":"b"}`).Want("state", "waiting").Want("blocks/1/props/content/team", "b").Want("blocks/1/props/error_code", "unreachable")
		again.Want("blocks/0/props/replaced_by", again.Card())
		a.down.Store(false)
		a.send(again.Card(), `{"team":"c"}`).Want("caveat", "")
		a.wantTold(id, `accept{"notify":true,"team":"c"}`, 1)
	})
}
