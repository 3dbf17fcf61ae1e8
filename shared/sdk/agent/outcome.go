package agent

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Outcome is what came of a tool call.
type Outcome struct {
	// Text is for the model: a JSON object with message and, where there are any,
	// state and result.
	Text string
	// IsError is set unless the action is done or may still be. It is also set if
	// the app ended without the answer that it asked the user for.
	IsError bool
	// Invocation is nil if the proposal was refused, or got no reply.
	Invocation *Invocation
	// Err is for the host's log. Text already tells the model.
	Err *Error
}

// settled reports whether it is known for good what happened.
func (o Outcome) settled() bool {
	return o.Invocation != nil && !o.Invocation.Pending() && o.Invocation.State != Unknown
}

// report is all that a model is told. It holds no block: their links to files
// would let a model pass one on without the user's consent.
type report struct {
	Repeat       bool            `json:"repeat,omitempty"`
	State        string          `json:"state,omitempty"`
	Message      string          `json:"message"`
	InvocationID string          `json:"invocation_id,omitempty"`
	Args         json.RawMessage `json:"args,omitempty"`
	Result       json.RawMessage `json:"result,omitempty"`
	Errors       []FieldError    `json:"errors,omitempty"`
}

func (r report) text() string {
	text, _ := encode(r) // its JSON parts were decoded from a reply
	return string(text)
}

// What a model reads before the outcome of an invocation that its call did not make.
const (
	repeated      = "Nothing new ran: this call repeats an earlier one, and what follows is that call's outcome. "
	maybeRepeated = "Nothing new ran if you had made this same call before: what follows is then that call's outcome. "
)

// reached gives a caveat in place of the state, which a model would take for a plain success.
func reached(invocation *Invocation, repeatNote string) Outcome {
	told := report{
		Repeat: repeatNote == repeated, State: cmp.Or(string(invocation.Caveat), string(invocation.State)),
		Message: repeatNote + invocation.Message, Result: invocation.Result,
	}
	if invocation.Pending() {
		told.InvocationID = invocation.ID
		told.Message += " Do not make the call again. For its outcome, call " + waitTool + "."
	}
	if slices.ContainsFunc(invocation.History, func(step Step) bool { return step.Event == "edited" }) {
		told.Args = invocation.Args
	}
	succeeded := invocation.State == Done && (invocation.Caveat == "" || invocation.Caveat == Accepted)
	return Outcome{Text: told.text(), IsError: !invocation.Pending() && !succeeded, Invocation: invocation}
}

func failed(failure *Error) Outcome {
	told := report{Message: "This call was refused: " + failure.Detail, Errors: failure.Fields}
	if failure.InDoubt {
		told = report{State: string(Unknown), Message: "Tapgate did not answer, so this may or may not have happened. Tell the user, and do not try it another way."}
	}
	return Outcome{Text: told.text(), IsError: true, Err: failure}
}
