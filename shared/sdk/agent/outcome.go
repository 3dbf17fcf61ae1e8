package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Outcome is the result of a tool call.
type Outcome struct {
	// Text is for the model: a JSON object with message and, where there are any,
	// state and result.
	Text string
	// IsError is false if the action is done or still pending. It is true otherwise,
	// and also if the app finished without an answer to a question that it asked the user.
	IsError bool
	// Invocation is nil if the proposal was refused, or got no reply.
	Invocation *Invocation
	// Err is for the host's log. Text already tells the model.
	Err *Error
}

// isFinal reports whether the outcome is known and will not change.
func (o Outcome) isFinal() bool {
	return o.Invocation != nil && !o.Invocation.Pending() && o.Invocation.State != Unknown
}

// toolResult is all that a model is told. It leaves out the blocks, because they hold
// links to files, which a model could pass on without the user's consent.
type toolResult struct {
	Repeat       bool              `json:"repeat,omitempty"`
	State        string            `json:"state,omitempty"`
	Message      string            `json:"message"`
	InvocationID string            `json:"invocation_id,omitempty"`
	Args         json.RawMessage   `json:"args,omitempty"`
	Result       json.RawMessage   `json:"result,omitempty"`
	ReplyHeaders map[string]string `json:"reply_headers,omitempty"`
	Errors       []FieldError      `json:"errors,omitempty"`
}

func (r toolResult) text() string {
	text, _ := encode(r) // its JSON parts were decoded from a reply
	return string(text)
}

// defaultMaxResultBytes is about 12,000 tokens.
const defaultMaxResultBytes = 50_000

// capResult replaces a long result with the start of its text, and says so.
func (r *toolResult) capResult(maxBytes int) {
	if maxBytes < 0 || len(r.Result) <= maxBytes {
		return
	}
	whole := string(r.Result)
	if whole[0] == '"' {
		_ = json.Unmarshal(r.Result, &whole) // it was decoded from a reply
	}
	if len(whole) > maxBytes {
		start := strings.ToValidUTF8(whole[:maxBytes], "")
		r.Result, _ = encode(start)
		r.Message += fmt.Sprintf(" The result is too long, so this is only the first %d of its %d bytes.", len(start), len(whole))
	}
}

// These go before the message when a call returns an invocation that already existed.
const (
	definiteRepeatNote = "Nothing new ran: this call repeats an earlier one, and what follows is that call's outcome. "
	possibleRepeatNote = "Nothing new ran if you had made this same call before: what follows is then that call's outcome. "
)

// outcomeOf describes an invocation to the model. A caveat replaces the state,
// because a model would take "done" for a plain success.
func outcomeOf(invocation *Invocation, repeatNote string, maxResultBytes int) Outcome {
	result := toolResult{
		Repeat: repeatNote == definiteRepeatNote, State: cmp.Or(string(invocation.Caveat), string(invocation.State)),
		Message: repeatNote + invocation.Message, Result: invocation.Result, ReplyHeaders: invocation.ReplyHeaders,
	}
	if invocation.PickedResult != nil {
		result.Result = invocation.PickedResult
	}
	result.capResult(maxResultBytes)
	if invocation.Pending() {
		result.InvocationID = invocation.ID
		result.Message += " Do not make the call again. For its outcome, call " + waitTool + "."
	}
	if slices.ContainsFunc(invocation.History, func(step Step) bool { return step.Event == "edited" }) {
		result.Args = invocation.Args
	}
	succeeded := invocation.State == Done && (invocation.Caveat == "" || invocation.Caveat == Accepted)
	return Outcome{Text: result.text(), IsError: !invocation.Pending() && !succeeded, Invocation: invocation}
}

func failureOutcome(failure *Error) Outcome {
	result := toolResult{Message: "This call was refused: " + failure.Detail, Errors: failure.Fields}
	if failure.InDoubt {
		result = toolResult{State: string(Unknown), Message: "Tapgate did not answer, so this may or may not have happened. Tell the user, and do not try it another way."}
	}
	return Outcome{Text: result.text(), IsError: true, Err: failure}
}
