package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// RepeatNote starts the message for a proposal that the model believes to be a new one.
const RepeatNote = "This repeats an earlier call, so nothing new ran. Of that earlier call: "

// Invoke takes an agent's proposal, and runs it or raises a card. The same key
// again returns the invocation as it stands.
func (g *Gate) Invoke(ctx context.Context, viewer Viewer, p Proposal) (*Invocation, error) {
	if err := p.tidy(); err != nil {
		return nil, err
	}
	ctx, cancel := detach(ctx)
	defer cancel()
	e := g.entry(ctx, invocation.NewID(p.User, p.Conversation, p.Key))
	fingerprint, token := p.fingerprint(), newToken()

	won, err := e.propose(ctx, p, fingerprint, viewer.DrawsLine, token)
	if problem.As(err) != nil {
		// What is refused today may be a repeat of what was accepted before.
		if readErr := e.read(ctx); !errors.Is(readErr, problem.NotFound) {
			err = readErr
		}
	}
	if err != nil {
		return nil, err
	}
	if e.Fingerprint != fingerprint {
		return nil, problem.New(problem.IdempotencyKeyReused, "this Idempotency-Key was first sent with another app, action or arguments")
	}
	repeat := !e.ProposedBy(token)
	if !won {
		before := e.Run.Attempt
		if won, err = e.retryRun(ctx, token); err != nil {
			return nil, err
		}
		repeat = repeat && e.Run.Attempt == before
	}
	if won {
		if err := e.perform(ctx, attempt{side: invocation.Run, token: token, awaited: true}); err != nil {
			return nil, err
		}
	}
	view, err := e.view(ctx, viewer)
	if err == nil && repeat {
		// Within a turn, a repeat is the agent's own retry, and the model has heard nothing yet.
		if view.Repeat = true; p.Turn != e.Turn || p.joins {
			view.Message = RepeatNote + view.Message
		}
	}
	return view, err
}

// propose creates the record unless there is one, and reports whether the token
// has claimed its run.
func (e *entry) propose(ctx context.Context, p Proposal, fingerprint string, drawsLine bool, token string) (bool, error) {
	g := e.gate
	target, err := g.action(ctx, p.App, p.Action)
	if err != nil {
		return false, err
	}
	if target.action.Preview != "" { // a repeat must not reach the app, even for a preview
		if err := e.read(ctx); !errors.Is(err, problem.NotFound) {
			return false, err
		}
	}
	e.Proposal = invocation.Proposal{
		User: p.User, Conversation: p.Conversation, Turn: p.Turn, Project: p.Project, Key: p.Key,
		App: p.App, AppName: target.app.Name, AppInstance: target.app.Instance(),
		Action: p.Action, Name: target.action.Name, Risk: target.action.Risk,
		Fingerprint: fingerprint, Locale: p.Locale, DrawsLine: drawsLine,
	}
	if undo := target.action.Undo; undo != nil && slices.Contains(p.Offered, undo.Action) {
		e.Inverse, e.Say = undo.Action, p.Say
	}
	e.Run.Route = target.route()
	if err := e.takeArgs(ctx, target, p.Args); err != nil {
		return false, err
	}

	next, err := e.plan(ctx, target, nil, token, false)
	if err != nil {
		return false, err
	}
	if err := g.Quota.Check(ctx, e.ID.Owner(), next.asks); err != nil {
		return false, err
	}
	now := g.Now()
	return e.claim(ctx, invocation.Run, token, invocation.Propose(e.ID, e.Proposal, e.Run.Route, token, now, now.Add(g.Retention), next.stage))
}

func (e *entry) takeArgs(ctx context.Context, target target, proposed jsonval.Value) (err error) {
	args, faults := target.action.Prepare(proposed)
	if err := problem.InFields(problem.InvalidArgs, "args", faults); err != nil {
		return err
	}
	e.Summary = e.Words(target.action, args, nil).Summary()
	if ids := target.action.FileIDs(args); len(ids) > 0 {
		refs, err := e.gate.Files.Prepare(ctx, e.User, e.Project, ids)
		if err != nil {
			return err
		}
		if e.Files, err = e.keep(ctx, jsonval.Of(refs)); err != nil {
			return err
		}
	}
	e.Args, err = e.keep(ctx, args)
	return err
}

// retryRun tries an idempotent action in doubt again, and reports whether the
// token has claimed it.
func (e *entry) retryRun(ctx context.Context, token string) (bool, error) {
	if err := e.settle(ctx); err != nil {
		return false, err
	}
	now := e.gate.Now()
	if !e.Run.MayRetry(now) || e.ProposedBy(token) { // however slow, a first request is not a repeat
		return false, nil
	}
	return e.claim(ctx, invocation.Run, token, e.Retry(invocation.Run, invocation.ByAgent, now, e.toRun(token)))
}
