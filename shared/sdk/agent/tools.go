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
	waitTool        = "wait_for_invocation" // no action's tool, which always has "__"
	waitDescription = "Wait for a call that was not finished, and return its outcome. If it is still not finished, nothing has changed: wait again, or tell the user."
	waitSchema      = `{"type":"object","properties":{"invocation_id":{"type":"string"}},"required":["invocation_id"]}`
)

// Turn is what the host knows of one turn of a conversation. The model can set none of it.
type Turn struct {
	// User is required.
	User string
	// ID tells this turn's calls from an earlier turn's that have the same ids. Keep
	// it when you replay the turn after a crash, so that nothing runs twice.
	ID                            string
	Conversation, Project, Locale string
	// Blocks lists the block types that this user's build draws. With none, every
	// write waits on a card.
	Blocks []string
	// OnBlocks is given all of an invocation's blocks before a call waits, and
	// again when they may have changed. Send them to the user's screen. Calls that
	// run at once may call it at once.
	OnBlocks func(blocks []Block, invocation *Invocation)
	// Wait is how long a call waits for its outcome before it tells the model that
	// there is none yet: 20 s by default, and not at all if negative.
	Wait time.Duration
}

// Tool is an action as an agent loop wants it.
type Tool struct {
	Name, Description string
	// Input is a JSON Schema.
	Input json.RawMessage
	// Call takes the id and the arguments of the model's tool call. It returns no
	// error, because a model that is shown one tends to call again under a new id.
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
			proposal.Offered = []string{action.Undo} // the only one that Tapgate looks for
			input, takesSay = withSay(input)
		}
		call := func(ctx context.Context, id string, args json.RawMessage) Outcome {
			return box.call(ctx, offer{proposal, takesSay, action.Risk == "read"}, id, args)
		}
		tools = append(tools, Tool{action.Tool, action.Description, input, call})
	}
	return append(tools, Tool{waitTool, waitDescription, json.RawMessage(waitSchema), box.wait})
}

type toolbox struct {
	client *Client
	turn   Turn
	keys   keyring
}

// offer is what all calls of one tool share.
type offer struct {
	proposal         Proposal
	takesSay, isRead bool
}

func (b *toolbox) call(ctx context.Context, tool offer, id string, args json.RawMessage) Outcome {
	if args = bytes.TrimSpace(args); len(args) == 0 || string(args) == "null" { // as some models call a tool that takes nothing
		args = json.RawMessage("{}")
	}
	proposal := tool.proposal
	if tool.takesSay {
		args, proposal.Say = takeSay(args)
	}
	signature := signatureOf(proposal, args)
	key, again := b.keys.take(keyOf(id, proposal, args), signature)
	proposal.Args, proposal.Key = args, key

	resent := false
	invocation, err := b.client.invoke(ctx, proposal, func() { resent = true })
	repeatNote := ""
	switch {
	case err != nil || !invocation.Repeat:
	case tool.isRead && (invocation.State == Done || invocation.State == Failed):
		// What it read then may be stale, and reading again changes nothing.
		b.keys.release(key)
		proposal.Key = rand.Text()
		invocation, err = b.client.Invoke(ctx, proposal)
	case again || !resent:
		repeatNote = repeated
	case b.turn.ID == "": // it met its own lost try, or else an earlier turn's call
		repeatNote = maybeRepeated
	}
	outcome := b.conclude(ctx, invocation, err, repeatNote)
	b.keys.record(proposal.Key, signature, outcome)
	return outcome
}

// wait trusts the turn, never the model, for whose invocation may be read.
func (b *toolbox) wait(ctx context.Context, _ string, args json.RawMessage) Outcome {
	var asked struct {
		ID string `json:"invocation_id"`
	}
	_ = json.Unmarshal(args, &asked) // no id is not found
	invocation, err := b.client.Get(ctx, asked.ID)
	failure := asError(err)
	if err == nil && invocation.User != b.turn.User || failure != nil && failure.Code == "not_found" {
		return failed(notFound())
	}
	outcome := b.conclude(ctx, invocation, err, "")
	if err == nil && invocation.Conversation == b.turn.Conversation && outcome.settled() {
		b.keys.release(invocation.Key)
	}
	return outcome
}

func (b *toolbox) conclude(ctx context.Context, invocation *Invocation, err error, repeatNote string) Outcome {
	if failure := asError(err); failure != nil {
		return failed(failure)
	}
	b.show(invocation)
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(b.turn.Wait, longestPoll))
	defer cancel()
	invocation, err = b.client.follow(ctx, invocation, b.show)
	outcome := reached(invocation, repeatNote) // what is known already is still true
	outcome.Err = asError(err)
	return outcome
}

func (b *toolbox) show(invocation *Invocation) {
	if b.turn.OnBlocks != nil && len(invocation.Blocks) > 0 {
		b.turn.OnBlocks(invocation.Blocks, invocation)
	}
}
