// Package trial runs one action and its undo against the real app, through the real gate on
// a server of its own, and tells a person what was sent and whether the state came back.
package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

// Config says what to try.
type Config struct {
	App    *manifest.App
	Action string
	Args   jsonval.Value     // an object
	Files  map[string]string // the path of the file for each such argument
	Read   string            // the read that shows the state; guessed if empty
	User   string
	Env    func(name string) (string, bool) // holds the secrets
	// Approve puts a question to the person, under a card. Only a yes lets the action run.
	Approve func(ctx context.Context, question string) bool
	Out     io.Writer
}

type trial struct {
	Config
	*stage
	report *report
	action *manifest.Action
	read   *manifest.Action // nil if nothing shows the state
}

// Run returns an error unless the action ran, its undo ran, and no difference was left that
// a read could show. An action with no undo only has to run.
func Run(ctx context.Context, config Config) (err error) {
	t := &trial{Config: config, report: &report{out: config.Out}}
	if t.action, err = find(config.App, config.Action); err != nil {
		return err
	}
	if t.read, err = stateRead(config.App, t.action, config.Read); err != nil {
		return err
	}
	if t.stage, err = newStage(ctx, config, t.report, t.action, t.read); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	if t.Args, err = t.withFiles(ctx, t.Args, t.Files); err != nil {
		return err
	}
	return t.run(ctx)
}

func find(app *manifest.App, id string) (*manifest.Action, error) {
	action := app.Action(id)
	switch {
	case action == nil:
		var ids []string
		for _, action := range app.Actions {
			ids = append(ids, action.ID)
		}
		return nil, fmt.Errorf("%s has no action %q. It has %s", app.ID, id, manifest.Plain(strings.Join(ids, ", "), 600))
	case action.Client():
		return nil, fmt.Errorf("%s runs on the client, so only a user's device can try it", id)
	default:
		return action, nil
	}
}

func (t *trial) run(ctx context.Context) error {
	before, err := t.state(ctx, "The state before")
	if err != nil {
		return err
	}
	t.report.heading("The action: " + t.action.ID)
	done, err := t.invoke(ctx, t.action, t.Args)
	if err != nil {
		return err
	}
	if done.State != agent.Done {
		return fmt.Errorf("%s ended %s. %s", t.action.ID, done.State, manifest.Plain(done.Error, maxShownRunes))
	}
	t.report.line("Done: %s", done.Summary)
	t.report.line("Result: %s", done.Result)
	if t.action.Undo == nil {
		t.report.heading("It has no undo.")
		return nil
	}
	if done.Undo == nil || done.Undo.State != "available" {
		return fmt.Errorf("%s ran and was NOT taken back, because Undo is not on offer: a value that its inverse needs is missing or does not fit", t.action.ID)
	}
	// Whatever becomes of this read, the change must still be taken back.
	changed, readErr := t.state(ctx, "The state after the action")

	t.report.heading("The undo: " + t.action.Undo.Action)
	if err := errors.Join(t.undo(context.WithoutCancel(ctx), done.ID), readErr); err != nil {
		return err
	}
	after, err := t.state(ctx, "The state after the undo")
	if err != nil {
		return err
	}
	return t.judge(before, changed, after)
}

// invoke proposes an action as an agent would, and shows each card to the person.
func (t *trial) invoke(ctx context.Context, action *manifest.Action, args jsonval.Value) (*agent.Invocation, error) {
	invocation, err := t.propose(ctx, action, args)
	if err == nil && invocation.State != agent.Waiting && action.Risk != manifest.Read {
		t.report.line("It needed no card.")
	}
	for err == nil && invocation.Pending() {
		if invocation.State == agent.Waiting {
			err = t.answerCard(ctx, action, invocation)
		}
		if err == nil {
			invocation, err = t.refresh(ctx, invocation.ID)
		}
	}
	return invocation, err
}

func (t *trial) answerCard(ctx context.Context, action *manifest.Action, invocation *agent.Invocation) error {
	card, err := openCard(invocation)
	if err != nil {
		return err
	}
	t.report.card(card)
	question := "Run this against the real app?"
	if action.Undo != nil {
		question = "Its undo, " + action.Undo.Action + ", follows only if the gate then offers it. " + question
	}
	if !t.Approve(ctx, question) {
		return fmt.Errorf("%s was not approved, so it was not sent", action.ID)
	}
	return t.accept(ctx, card.id)
}
