package core_test

import (
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

func (s shop) retry(id string, attempt int) world.Reply {
	s.T.Helper()
	return s.ada.Post("/v1/invocations/"+id+"/undo", object{"retry": attempt})
}

func TestUndoRunsTheInverseOnceWithNoCard(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		id := s.done("add")
		arrived, release := s.app.Stalls("remove")
		first := later(func() world.Reply { return s.ada.Undo(id) })
		<-arrived
		s.ada.Undo(id).Want("", `{"state":"running"}`)
		release()
		first().Want("", `{"state":"undone"}`)
		s.Advance(time.Hour)
		s.ada.Undo(id).Want("state", "undone")
		s.read(id).Want("undo/state", "undone").Mentions("message", "undid")

		call := s.app.WantCalls("remove", 1)[0]
		if want := `{"invocation_id":"` + id + `","user":"ada","action":"remove","args":{"line":"l1"},"undo":true}`; string(jsonval.Canonical(call.Body)) != string(jsonval.Canonical(raw(want))) {
			t.Errorf("the app got %s, want %s", call.Body, want)
		}
		if call.Key == s.app.Calls("add")[0].Key {
			t.Error("the inverse has its action's key")
		}
	})
}

func TestUndoIsOnOfferForTenMinutesFromTheFinish(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		early, late := s.invoke("rename"), s.invoke("rename")
		s.ada.Undo(early.Text("id")).Refused(409, "not_undoable")
		s.Advance(30 * time.Minute)
		s.ada.Respond(early.Card(), "accept").WantEach("blocks", "type", "confirm_card action_done")
		s.ada.Respond(late.Card(), "accept").OK()
		s.Advance(9 * time.Minute)
		s.ada.Undo(early.Text("id")).Want("state", "undone")
		s.Advance(time.Minute)
		s.ada.Undo(late.Text("id")).Refused(410, "undo_expired")
		s.read(late.Text("id")).Want("undo/state", "expired")
		s.app.WantCalls("unfollow", 1)
	})
}

func TestOnlyTheUserUndoesAndOnlyWhatWasOffered(t *testing.T) {
	eachShop(t, func(_ *testing.T, s shop) {
		id := s.done("add")
		s.Agent.Undo(id).Refused(403, "forbidden")
		s.User("bo").Undo(id).Refused(404, "not_found")
		s.ada.Undo("inv_nope").Refused(404, "not_found")
		s.ada.Undo(s.done("search")).Refused(409, "not_undoable")
		approved := s.ada.Respond(s.invoke("add", object{"offered": nil}).Card(), "accept").WantEach("blocks", "type", "confirm_card")
		s.ada.Undo(approved.Text("id")).Refused(409, "not_undoable")
		s.app.WantCalls("remove", 0)
	})
}

func TestAFailedUndoShowsTheAppsRefusalAndCanBeTriedAgain(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		s.app.Answers("add", 200, `{"line": "l1@rev7"}`)
		id, abandoned := s.done("add"), s.done("add")
		s.app.Answers("remove", 409, `{"error": "It was changed by hand"}`)
		s.ada.Undo(id).Want("", `{"state":"failed","error":"It was changed by hand","error_code":"refused"}`)
		s.ada.Get("/v1/invocations/"+id).Want("undo/state", "failed").Want("undo/error", "It was changed by hand")
		s.ada.Undo(abandoned).Want("state", "failed")

		s.app.Answers("remove", 200, "")
		s.ada.Undo(id).Want("state", "undone")
		s.Advance(10 * time.Minute)
		s.ada.Undo(abandoned).Refused(410, "undo_expired")
		if calls := s.app.WantCalls("remove", 3); calls[0].Key == calls[2].Key || calls[0].Args != `{"line":"l1@rev7"}` {
			t.Errorf("want the result's revision, and a new key after a failure: %v", calls)
		}
	})
}

func TestAnUnknownUndoIsTriedAgainOnlyByAnInformedTap(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		id := s.done("add")
		s.app.Answers("remove", 502, "")
		for range 2 {
			s.ada.Undo(id).Want("state", "unknown").Want("attempt", "1")
		}
		s.app.WantCalls("remove", 1)
		s.app.Answers("remove", 404, "") // it may have gone the first time
		for range 2 {
			s.retry(id, 1).Want("state", "unknown").Want("attempt", "2")
		}
		s.Advance(10 * time.Minute)
		s.retry(id, 2).Want("state", "unknown").Want("attempt", "2")
		if calls := s.app.WantCalls("remove", 2); calls[0].Key != calls[1].Key {
			t.Errorf("the key changed while the outcome was unknown: %v", calls)
		}
	})
}

func TestAnyTapTriesAnIdempotentInverseAgain(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		id := s.done("follow")
		s.app.Answers("unfollow", 500, "")
		s.ada.Undo(id).Want("state", "unknown")
		s.app.Answers("unfollow", 200, "")
		s.ada.Undo(id).Want("state", "undone")
		if calls := s.app.WantCalls("unfollow", 2); calls[0].Key != calls[1].Key {
			t.Errorf("the key changed while the outcome was unknown: %v", calls)
		}
	})
}

func TestHistoryStaysShortHoweverOftenAnUndoFails(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		id := s.done("add")
		s.app.Answers("remove", 400, "")
		for range 100 {
			s.ada.Undo(id).Want("state", "failed")
		}
		s.app.Answers("remove", 200, "")
		s.ada.Undo(id).Want("state", "undone")
		if events := s.read(id).Each("history", "event"); len(events) > 64 || events[0] != "proposed" || events[len(events)-1] != "undone" {
			t.Errorf("history is %v", events)
		}
	})
}
