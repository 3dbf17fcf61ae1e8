package mcp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// callAfresh is the State of a call that a 2025 server refused until the user visits
// a page. The server keeps no state, so the call is repeated without answers.
const callAfresh = "tapgate:call-afresh"

func questionOf(key string, params jsonval.Value) invocation.Question {
	if params = call.Finished(params).Result; params.Kind() != '{' {
		return invocation.Question{Key: key, Schema: jsonval.Value("false")} // an invalid schema, so the form is refused
	}
	question := invocation.Question{Key: key, Message: jsonval.String(jsonval.Get(params, "message"))}
	if jsonval.String(jsonval.Get(params, "mode")) == "url" {
		question.URL = jsonval.String(jsonval.Get(params, "url"))
	} else {
		question.Schema = jsonval.Get(params, "requestedSchema")
	}
	return question
}

// inputRequired reads a 2026 server's questions. A server may also send only a state,
// and then expects to be called again with it at once.
func inputRequired(app string, requests jsonval.Value, state string) call.Outcome {
	outcome := call.Outcome{Status: call.Asking, State: state}
	for key, request := range jsonval.Members(requests) {
		if method := jsonval.String(jsonval.Get(request, "method")); method != methodElicit {
			return call.Outcome{Status: call.Failed, Code: invocation.Invalid, Error: fmt.Sprintf("%s asked for %s, which Tapgate does not provide", app, method)}
		}
		outcome.Questions = append(outcome.Questions, questionOf(key, jsonval.Get(request, "params")))
	}
	if len(outcome.Questions) == 0 && state == "" {
		return call.Outcome{Status: call.Failed, Code: invocation.AppError, Error: app + " is busy, and turned the call away"}
	}
	return outcome
}

func requiredPages(data jsonval.Value) []invocation.Question {
	var pages []invocation.Question
	for key, params := range jsonval.Members(jsonval.Get(data, "elicitations")) {
		pages = append(pages, questionOf(key, params))
	}
	return pages
}

// packState is an Outcome's State, which is stored: the JSON-RPC id of the call
// that asked, a colon, and the server's own state.
func packState(id int64, state string) string { return fmt.Sprintf("%d:%s", id, state) }

func unpackState(packed string) (id int64, state string) {
	number, state, _ := strings.Cut(packed, ":")
	id, _ = strconv.ParseInt(number, 10, 64)
	return id, state
}

func resume(params *sdk.CallToolParams, state string, answers map[string]invocation.QuestionAnswer) error {
	if state == callAfresh {
		for _, given := range answers {
			if given.Action != "accept" {
				return errors.New("the user did not open the page that the app needs first")
			}
		}
		return nil
	}
	params.RequestState, params.InputResponses = state, sdk.InputResponseMap{}
	for key, given := range answers {
		params.InputResponses[key] = &answer{given: given}
	}
	return nil
}

// answer is an ElicitResult whose content keeps its order and its digits.
type answer struct {
	sdk.ElicitResult
	given invocation.QuestionAnswer
}

func (a *answer) MarshalJSON() ([]byte, error) {
	members := []jsonval.Member{{Name: "action", Value: jsonval.Of(a.given.Action)}}
	if len(a.given.Content) > 0 {
		members = append(members, jsonval.Member{Name: "content", Value: a.given.Content})
	}
	return jsonval.Object(members...), nil
}

// heldQuestions puts a 2025 server's questions to the user, one at a time, while
// the call stays open. It bypasses the SDK's handler, which would check the
// answer again and put back defaults that the user had cleared.
type heldQuestions struct {
	ctx       context.Context // ends with the tool call
	ask       func(context.Context, invocation.Question) (invocation.QuestionAnswer, error)
	transport *transport
	timeout   *pausableTimeout
	slots     *call.Slots
	turn      chan struct{} // full while a question is open
}

func (h *heldQuestions) middleware(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method != methodElicit {
			return next(ctx, method, request)
		}
		given, err := h.askUser(ctx, h.transport.takeQuestion(request.GetID()))
		if err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
		}
		return &answer{given: given}, nil
	}
}

// askUser's context ends when the server cancels the question or the session dies.
func (h *heldQuestions) askUser(ctx context.Context, params jsonval.Value) (invocation.QuestionAnswer, error) {
	if h.ask == nil {
		return invocation.QuestionAnswer{}, errors.New("this call cannot be held open: it is an undo or a preview, or the manifest pins a protocol that the server does not speak")
	}
	if h.transport.lastMethod() != methodCall {
		return invocation.QuestionAnswer{}, errors.New("questions are taken only during a tool call")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.ctx, cancel)()
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
	}
	if err := errors.Join(ctx.Err(), h.ctx.Err()); err != nil {
		return invocation.QuestionAnswer{}, err
	}
	defer h.timeout.pause()()
	shown := h.slots.Redact(call.Outcome{Questions: []invocation.Question{questionOf("", params)}})
	return h.ask(ctx, shown.Questions[0])
}

// wait returns once no Ask is running, and lets none start.
func (h *heldQuestions) wait() { h.turn <- struct{}{} }
