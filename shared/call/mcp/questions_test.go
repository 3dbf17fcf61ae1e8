package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

var accepted = invocation.QuestionAnswer{Action: "accept", Content: jsonval.Value(`{"z":1.50,"a":""}`)}

func resuming(state string, answers map[string]invocation.QuestionAnswer) func(*call.Request) {
	return func(r *call.Request) { r.Resume = &invocation.Resume{State: state, Answers: answers} }
}

func asking(ask func(context.Context, invocation.Question) (invocation.QuestionAnswer, error)) func(*call.Request) {
	return func(r *call.Request) { r.Ask = ask }
}

func elicit(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	answer, err := request.Session.Elicit(ctx, &sdk.ElicitParams{Message: "Which?", RequestedSchema: json.RawMessage(form)})
	if err != nil {
		return text("no answer: %v", err), nil
	}
	return text("%s %v", answer.Action, answer.Content), nil
}

func TestAParkedCallCarriesItsQuestionsAndAnswersAsWritten(t *testing.T) {
	s := newServer(t, parking, nil, echo)
	s.replying(200, false, `"result":{"resultType":"input_required","requestState":"s1","inputRequests":{
		"b":{"method":"elicitation/create","params":{"message":"Which?","requestedSchema":`+form+`}},
		"a":{"method":"elicitation/create","params":{"mode":"url","message":"Pay","url":"https://pay.example/1"}}}}`)
	wanted := call.Outcome{Status: call.Asking, State: "4:s1", Questions: []invocation.Question{
		{Key: "b", Message: "Which?", Schema: jsonval.Value(form)},
		{Key: "a", Message: "Pay", URL: "https://pay.example/1"},
	}}
	if diff := cmp.Diff(wanted, s.call(t.Context(), nil)); diff != "" {
		t.Error(diff)
	}

	s.replying(200, false, `"result":{"content":[]}`)
	reply := s.intercept
	s.intercept = func(w http.ResponseWriter, r *http.Request, id json.RawMessage, body string) {
		if sent := `"inputResponses":{"a":{"action":"decline"},"b":{"action":"accept","content":{"z":1.50,"a":""}}},"requestState":"s1"`; !strings.Contains(body, sent) || string(id) != "5" {
			t.Errorf("got %s", body)
		}
		reply(w, r, id, body)
	}
	want(t, s.call(t.Context(), resuming(wanted.State, map[string]invocation.QuestionAnswer{"b": accepted, "a": {Action: "decline"}})), call.Done, "")
	s.wantCalls(t, 2)
}

func TestAnExpiredStateIsAClearFailure(t *testing.T) {
	s := newServer(t, parking, nil, echo)
	s.replying(400, false, `"error":{"code":-32602,"message":"Invalid or expired requestState"}`)
	want(t, s.call(t.Context(), resuming("4:old", nil)), call.Failed, "may have come too late: Invalid or expired requestState")
	s.wantCalls(t, 1)
}

func TestAStateWithNoQuestionIsHandedStraightBackButNotForEver(t *testing.T) {
	for rounds, status := range map[int]call.Status{2: call.Done, 99: call.Unknown} {
		s := newServer(t, parking, nil, func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			if state := request.Params.RequestState; len(state) < rounds {
				return &sdk.CallToolResult{RequestState: state + "x"}, nil
			}
			return text("finished"), nil
		})
		want(t, s.call(t.Context(), nil), status, "finished")
		s.wantCalls(t, int32(min(rounds+1, 10)))
	}
}

func TestARefusalAfterTheToolHasBegunLeavesItUnknown(t *testing.T) {
	for _, status := range []int{401, 400, 429} {
		s := newServer(t, parking, nil, echo)
		s.replying(200, false, `"result":{"resultType":"input_required","requestState":"half done"}`)
		first := s.intercept
		s.intercept = func(w http.ResponseWriter, r *http.Request, id json.RawMessage, body string) {
			if s.calls.Load() == 1 {
				first(w, r, id, body)
			} else {
				w.WriteHeader(status)
			}
		}
		if got := s.call(t.Context(), nil); got.Status != call.Unknown || got.Retryable || got.Unauthorized {
			t.Errorf("%d: got %+v", status, got)
		}
		s.wantCalls(t, 2)
	}
}

func TestACallTurnedAwayForAPageIsMadeAgainOnlyIfTheUserAgrees(t *testing.T) {
	s := newServer(t, holding, nil, echo)
	s.replying(200, true, `"error":{"code":-32042,"message":"Sign in","data":{"elicitations":[{"mode":"url","message":"Sign in","url":"https://id.example/","elicitationId":"e"}]}}`)
	got := s.call(t.Context(), nil)
	if got.Status != call.Asking || got.Questions[0].URL != "https://id.example/" {
		t.Fatalf("got %+v", got)
	}
	s.intercept = nil
	want(t, s.call(t.Context(), resuming(got.State, map[string]invocation.QuestionAnswer{got.Questions[0].Key: {Action: "decline"}})), call.Failed, "did not open the page")
	want(t, s.call(t.Context(), resuming(got.State, map[string]invocation.QuestionAnswer{got.Questions[0].Key: {Action: "accept"}})), call.Done, "")
	s.wantCalls(t, 2)
}

func TestAHeldCallAsksOneQuestionAtATime(t *testing.T) {
	s := newServer(t, holding, nil, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var others sync.WaitGroup
		defer others.Wait()
		for range 4 {
			others.Go(func() { _, _ = elicit(ctx, request) })
		}
		return elicit(ctx, request)
	})
	var open, asked atomic.Int32
	want(t, s.call(t.Context(), asking(func(_ context.Context, question invocation.Question) (invocation.QuestionAnswer, error) {
		defer open.Add(-1)
		if asked.Add(1); open.Add(1) > 1 || string(question.Schema) != form || question.Message != "Which?" {
			t.Errorf("got %+v with %d open", question, open.Load())
		}
		return accepted, nil
	})), call.Done, "accept map[a: z:1.5")
	if s.wantCalls(t, 1); asked.Load() != 5 {
		t.Errorf("asked %d times", asked.Load())
	}
}

func TestAHeldQuestionEndsWhenTheServerGivesUpOrDies(t *testing.T) {
	for status, dies := range map[call.Status]bool{call.Done: false, call.Unknown: true} {
		waiting, giveUp := context.WithCancel(t.Context())
		s := newServer(t, holding, nil, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			ctx, cancel := context.WithCancel(ctx)
			context.AfterFunc(waiting, cancel)
			return elicit(ctx, request)
		})
		ended := false
		got := s.call(t.Context(), asking(func(ctx context.Context, _ invocation.Question) (invocation.QuestionAnswer, error) {
			if dies {
				s.CloseClientConnections()
			} else {
				giveUp()
			}
			<-ctx.Done()
			ended = true
			return invocation.QuestionAnswer{}, ctx.Err()
		}))
		giveUp()
		if want(t, got, status, "answer"); !ended {
			t.Error("Call returned before Ask")
		}
	}
}

func TestAQuestionThatCannotBePutTellsTheServerWhy(t *testing.T) {
	s := newServer(t, holding, nil, elicit)
	want(t, s.call(t.Context(), nil), call.Done, "cannot be held open")
	want(t, s.call(t.Context(), asking(func(context.Context, invocation.Question) (invocation.QuestionAnswer, error) {
		return invocation.QuestionAnswer{}, errors.New("address is nested")
	})), call.Done, "address is nested")
}
