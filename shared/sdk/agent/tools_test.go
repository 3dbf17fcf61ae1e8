package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

func TestTheModelReadsACaveatInPlaceOfDone(t *testing.T) {
	for caveat, isError := range map[agent.Caveat]bool{agent.Accepted: false, agent.QuestionDeclined: true, agent.QuestionExpired: true, "a_later_one": true} {
		client, _ := scripted(reply{status: http.StatusOK, body: `{"id":"inv_1","state":"done","caveat":"` + string(caveat) + `","message":"Why."}`})
		outcome := client.Tools([]agent.Action{{App: "shop", Action: "add"}}, agent.Turn{User: "u_1"})[0].Call(t.Context(), "call_1", nil)
		want(t, outcome.Text, `{"state":"`+string(caveat)+`","message":"Why."}`)
		want(t, outcome.IsError, isError)
		want(t, outcome.Invocation.State, agent.Done)
	}
}

func BenchmarkTools(b *testing.B) {
	client, _ := scripted(done)
	var catalogue []agent.Action
	for i := range 500 {
		input := json.RawMessage(`{"type":"object","properties":{"item":{"type":"string"}}}`)
		catalogue = append(catalogue, agent.Action{App: "shop", Action: fmt.Sprint(i), Undo: "0", Input: input})
	}
	for b.Loop() {
		client.Tools(catalogue, agent.Turn{User: "u_1"})
	}
}
