package gosdk_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

const (
	tea        = `{"item": "tea"}`
	plainDone  = `{"state":"done","message":"Add is done."`
	repeatDone = `{"repeat":true,"state":"done","message":"Nothing new ran: `
)

// turn returns a turn's tools as a process that has just started would have them.
func (s *shop) turn(id string) toolset {
	return s.tools(agent.Turn{User: "u_1", Conversation: "c_1", ID: id, Blocks: drawsLine})
}

func TestKeysAreAsInTheListThatBothSDKsShare(t *testing.T) {
	var cases []struct{ Name, Turn, ID, Action, Args, Key string }
	want(t, json.Unmarshal(must(os.ReadFile(world.Root("shared", "sdk", "agent", "testdata", "keys.json"))), &cases), nil)
	s := newShop(t, 0)
	for _, c := range cases {
		outcome := s.tools(agent.Turn{User: "u_1", ID: c.Turn, Wait: -1}).call("shop__"+c.Action, c.ID, c.Args)
		if outcome.Invocation == nil || outcome.Invocation.Key != c.Key {
			t.Errorf("%s: got %s with %+v", c.Name, outcome.Text, outcome.Invocation)
		}
	}
}

func TestEachTurnsCallRunsOnceWhateverItsID(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		s, runs := shopIn(w, 0), 0
		for _, id := range []string{"call_0", "", strings.Repeat("x", 900)} {
			for _, turn := range []string{"t_1", "t_2"} {
				tools := s.turn(turn)
				wantIn(t, tools.call("shop__add", id, tea).Text, plainDone)
				wantIn(t, tools.call("shop__add", id, `{"item": "jam"}`).Text, plainDone)
				wantIn(t, tools.call("shop__add", id, tea).Text, repeatDone)
				wantIn(t, s.turn(turn).call("shop__add", id, tea).Text, repeatDone) // a replay after a crash
				runs += 2
				s.app.WantCalls("add", runs)
			}
		}
	})
}

func TestWithNoTurnIDALaterCallIsToldThatNothingNewRan(t *testing.T) {
	s := newShop(t, 0)
	wantIn(t, s.turn("").call("shop__add", "call_0", tea).Text, plainDone)
	wantIn(t, s.turn("").call("shop__add", "call_0", tea).Text, repeatDone)
	s.network.loses(1, http.MethodPost)
	wantIn(t, s.turn("").call("shop__add", "call_0", tea).Text, "Nothing new ran if you had made this same call before")
	s.app.WantCalls("add", 1)
}

func TestACallWhoseOwnReplyWasLostIsNoRepeat(t *testing.T) {
	s := newShop(t, 0)
	tools := s.turn("t_1")
	for _, told := range []string{plainDone, repeatDone} {
		s.network.loses(1, http.MethodPost)
		wantIn(t, tools.call("shop__add", "call_0", tea).Text, told)
	}
	s.app.WantCalls("add", 1)
}

func TestARepeatedReadIsNeverStale(t *testing.T) {
	s := newShop(t, 0)
	tools := s.turn("t_1")
	s.app.Answers("look", http.StatusServiceUnavailable, "")
	want(t, tools.call("shop__look", "call_0", `{}`).IsError, true)
	for _, result := range []string{`{"items":1}`, `{"items":2}`} {
		s.app.Answers("look", http.StatusOK, result)
		want(t, tools.call("shop__look", "call_0", `{}`).Text, `{"state":"done","message":"Look is done.","result":`+result+`}`)
	}
}
