package width

import (
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// stage is one user of one app. Any surprise stops the benchmark.
type stage struct {
	shape
	b                  *testing.B
	id                 string
	agent, user, admin caller
}

func (s stage) as(id, userTokenSecret string) stage {
	s.id, s.agent.user, s.user = id, id, s.agent
	s.user.bearer = userToken(s.b, userTokenSecret, id)
	return s
}

func (s stage) send(as caller, route string, body any) reply {
	s.b.Helper()
	r, err := as.send(s.b.Context(), route, body)
	must(s.b, err)
	return r
}

func (s stage) want(r reply, state string) reply {
	s.b.Helper()
	must(s.b, r.holds("state", state))
	return r
}

func (s stage) proposal(action string) object {
	return object{
		"user": s.id, "app": s.app, "action": action, "args": s.args, "offered": []string{action, "remove"},
		"conversation": "c_now", "turn": "t_1", "say": "Added 41 items to your cart",
	}
}

func (s stage) invoke(action, state string) reply {
	return s.want(s.send(s.agent, "POST /v1/invocations", s.proposal(action)), state)
}

func (s stage) add() reply { return s.invoke("add", "done") }

func (s stage) edit() reply { s.app += "-more"; return s.invoke("rename", "done") }

func (s stage) raise() reply { return s.invoke("publish", "waiting") }

func (s stage) undo(added reply) reply {
	return s.want(s.send(s.user, "POST "+added.path()+"/undo", nil), "undone")
}

func (s stage) answer(raised reply, answer object, state string) reply {
	return s.want(s.send(s.user, "POST /v1/cards/"+raised.Text("blocks/0/id")+"/respond", answer), state)
}

func (s stage) approve(raised reply) reply {
	return s.answer(raised, object{"action": "accept"}, "done")
}

func (s stage) decline(raised reply) reply {
	return s.answer(raised, object{"action": "decline"}, "declined")
}

func (s stage) callTool() reply {
	return s.want(s.send(s.agent, "POST /v1/mcp?app="+s.app, toolCall(s.app+"__add", s.args)).invocation(), "done")
}

// pages follows a list to its end, or until it has enough.
func (s stage) pages(route, list string, enough int) (all reply) {
	for cursor, found := "", 0; ; {
		page := s.send(s.user, route+"&cursor="+cursor, nil)
		all.took += page.took
		found += len(page.Each(list, "id"))
		if cursor = jsonval.String(page.JSON("next_cursor")); cursor == "" || found >= enough {
			return all
		}
	}
}

func (r reply) path() string { return "/v1/invocations/" + r.Text("id") }
