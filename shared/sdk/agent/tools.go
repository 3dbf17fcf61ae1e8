package agent

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"time"
)

const (
	waitTool        = "wait_for_invocation" // cannot clash with an action's tool, whose name always has "__"
	waitDescription = "Wait for a call that was not finished, and return its outcome. If it is still not finished, nothing has changed: wait again, or tell the user."
	waitSchema      = `{"type":"object","properties":{"invocation_id":{"type":"string"}},"required":["invocation_id"]}`
)

// Turn is what the host knows of one turn of a conversation. The model can set none of it.
type Turn struct {
	// User is required.
	User string
	// ID separates this turn's tool calls from an earlier turn's that have the same ids.
	// Keep it when you replay the turn after a crash, so that nothing runs twice.
	ID                            string
	Conversation, Project, Locale string
	// Blocks lists the block types that this user's UI can draw. With none, every
	// write waits for approval on a card.
	Blocks []string
	// OnBlocks is given all of an invocation's blocks before a call waits, and
	// again when they may have changed. Send them to the user's screen. Concurrent
	// tool calls may call it concurrently.
	OnBlocks func(blocks []Block, invocation *Invocation)
	// Wait is how long a call waits for its outcome before it tells the model that
	// there is none yet: 20 s by default, and not at all if negative.
	Wait time.Duration
	// MaxResultBytes is how much of a result the model gets: 50,000 by default, and all
	// of it if negative. Outcome.Invocation always has the whole result.
	MaxResultBytes int
}

// Tool is an action in the form that an agent loop needs.
type Tool struct {
	Name, Description string
	// Input is a JSON Schema.
	Input json.RawMessage
	// Call takes the id and the arguments of the model's tool call. Failures are in the
	// Outcome, because a model that is shown an error tends to call again under a new id.
	Call func(ctx context.Context, id string, args json.RawMessage) Outcome
}

// Tools turns actions of the catalogue into the tools of one turn, and adds
// wait_for_invocation. Offer the model all that it returns. To offer fewer, pass
// fewer: a write whose inverse is left out has no Undo, and waits on a card.
func (c *Client) Tools(catalogue []Action, turn Turn) []Tool {
	box := &toolbox{client: c.WithBlocks(turn.Blocks...), turn: turn}
	type name struct{ app, action string }
	offered := make(map[name]bool, len(catalogue))
	for _, action := range catalogue {
		offered[name{action.App, action.Action}] = true
	}
	tools := make([]Tool, 0, len(catalogue)+1)
	for _, action := range catalogue {
		proposal := Proposal{
			User: turn.User, App: action.App, Action: action.Action,
			Conversation: turn.Conversation, Turn: turn.ID, Project: turn.Project, Locale: turn.Locale,
		}
		input, takesSay := action.Input, false
		if offered[name{action.App, action.Undo}] {
			proposal.Offered = []string{action.Undo} // Tapgate only checks that the inverse was offered
			input, takesSay = withSay(input)
		}
		call := func(ctx context.Context, id string, args json.RawMessage) Outcome {
			return box.call(ctx, actionTool{proposal, takesSay, action.Risk == "read"}, id, args)
		}
		tools = append(tools, Tool{action.Tool, action.Description, input, call})
	}
	return append(tools, Tool{waitTool, waitDescription, json.RawMessage(waitSchema), box.wait})
}

// toolbox is the state that the tools of one turn share.
type toolbox struct {
	client *Client
	turn   Turn
	keys   keyTracker
}

// actionTool is what all calls of one tool share.
type actionTool struct {
	proposal         Proposal
	takesSay, isRead bool
}

func (b *toolbox) call(ctx context.Context, tool actionTool, id string, args json.RawMessage) Outcome {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" { // some models send this for a tool with no arguments
		args = json.RawMessage("{}")
	}
	proposal := tool.proposal
	if tool.takesSay {
		args, proposal.Say = splitSay(args)
	}
	fingerprint := fingerprintOf(proposal, args)
	key, reused := b.keys.choose(keyOf(id, proposal, args), fingerprint)
	proposal.Args, proposal.Key = args, key

	resent := false
	invocation, err := b.client.invoke(ctx, proposal, func() { resent = true })
	repeatNote := ""
	switch {
	case err != nil || !invocation.Repeat:
	case tool.isRead && (invocation.State == Done || invocation.State == Failed):
		// The earlier result may be stale, and a read is safe to run again.
		b.keys.release(key)
		proposal.Key = rand.Text()
		invocation, err = b.client.Invoke(ctx, proposal)
	case reused || !resent:
		repeatNote = definiteRepeatNote
	case b.turn.ID == "": // with no turn id, the key may match this call's lost attempt or an earlier turn's call
		repeatNote = possibleRepeatNote
	}
	outcome := b.awaitOutcome(ctx, invocation, err, repeatNote)
	b.keys.record(proposal.Key, fingerprint, outcome)
	return outcome
}

// wait is the wait_for_invocation tool. The model chooses the id, so an invocation
// of any user but the turn's is reported as not found.
func (b *toolbox) wait(ctx context.Context, _ string, args json.RawMessage) Outcome {
	var asked struct {
		ID string `json:"invocation_id"`
	}
	_ = json.Unmarshal(args, &asked) // a missing id ends in not_found
	invocation, err := b.client.Get(ctx, asked.ID)
	failure := asError(err)
	if err == nil && invocation.User != b.turn.User || failure != nil && failure.Code == "not_found" {
		return failureOutcome(notFound())
	}
	outcome := b.awaitOutcome(ctx, invocation, err, "")
	if err == nil && invocation.Conversation == b.turn.Conversation && outcome.isFinal() {
		b.keys.release(invocation.Key)
	}
	return outcome
}

// awaitOutcome shows an invocation's blocks, and waits up to Turn.Wait for it to finish.
func (b *toolbox) awaitOutcome(ctx context.Context, invocation *Invocation, err error, repeatNote string) Outcome {
	if failure := asError(err); failure != nil {
		return failureOutcome(failure)
	}
	b.showBlocks(invocation)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(b.turn.Wait, maxLongPoll))
	defer cancel()
	invocation, err = b.client.poll(ctx, invocation, b.showBlocks) // if polling failed, this is the last state seen
	outcome := outcomeOf(invocation, repeatNote, cmp.Or(b.turn.MaxResultBytes, defaultMaxResultBytes))
	outcome.Err = asError(err)
	return outcome
}

func (b *toolbox) showBlocks(invocation *Invocation) {
	if b.turn.OnBlocks != nil && len(invocation.Blocks) > 0 {
		b.turn.OnBlocks(invocation.Blocks, invocation)
	}
}
