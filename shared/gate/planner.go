package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// planner decides what comes next for a run that has not been sent: a card, or the run.
type planner struct {
	records     *records.Records
	permissions *permissions
	sender      *sender
	reader      *reader
	edits       *edits
}

// plan is what comes next for a run that has not been sent.
type plan struct {
	stage invocation.Stage
	asks  bool
}

// plan finds the next card that the run must wait on, or else lets it run. With
// no token it is left to the worker. mustAsk is for a run that may no longer go untapped.
func (p *planner) plan(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, token string, mustAsk bool) (plan, error) {
	next, err := p.planRun(ctx, inv, t, earlier, token, mustAsk)
	if need, needsUser := errors.AsType[*unmet](err); needsUser {
		opening, err := inv.NextCard(ctx, earlier, need.card, t.action.CardTimeout())
		return plan{invocation.ToCard(opening), true}, err
	}
	if _, refused := errors.AsType[invocation.Failure](err); refused {
		return plan{stage: invocation.ToFailed(unsent(ctx, inv, err, false))}, nil
	}
	return next, err
}

func (p *planner) planRun(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, token string, mustAsk bool) (plan, error) {
	args, err := inv.Values.Load(ctx, inv.Args)
	if err == nil && !mustAsk {
		mustAsk, err = p.permissions.needsTap(ctx, inv, t, args)
	}
	if err == nil {
		err = p.permissions.prerequisites(ctx, inv, t, mustAsk || inv.Approved)
	}
	if err != nil {
		return plan{}, err
	}
	if inv.Approved && !mustAsk { // it runs on the basis that the user saw
		return plan{stage: toRun(inv, token)}, nil
	}
	b, err := p.basis(ctx, inv, t, args)
	if err == nil && !mustAsk && t.action.Before != "" {
		mustAsk, err = p.permissions.cannotRestore(ctx, inv, t, args, b.old)
	}
	if err != nil || !mustAsk {
		return plan{stage: b.Then(toRun(inv, token))}, err
	}
	opening, err := approval(ctx, inv, t, earlier, args, b)
	return plan{invocation.ToCard(opening), true}, err
}

// toRun claims the run for the token if this request can see it through.
func toRun(inv *records.Handle, token string) invocation.Stage {
	if token == "" || inv.Run.Route.Via != invocation.ViaRequest {
		return invocation.ToReady
	}
	return invocation.ToRunning(token)
}

// approval freezes the run's basis with the card that shows it.
func approval(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, args jsonval.Value, b basis) (invocation.Opening, error) {
	card := inv.ApprovalCard(t.action, b.words, arguments.Labels(t.action))
	if b.old != nil {
		card.Old = named(b.old, args)
	}
	opening, err := inv.NextCard(ctx, earlier, card, t.action.CardTimeout())
	if opening.Basis = b.Basis; t.action.Risk.Exceeds(inv.Risk) { // the manifest changed while an earlier card waited
		opening.Risk = t.action.Risk
	}
	return opening, err
}

// askAfterAll raises the card for a run that was claimed with no tap, and may not be sent without one.
func (p *planner) askAfterAll(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card) (invocation.Opening, error) {
	args, err := inv.Values.Load(ctx, inv.Args)
	if err != nil {
		return invocation.Opening{}, err
	}
	b, err := p.basis(ctx, inv, t, args)
	if err != nil {
		return invocation.Opening{}, err
	}
	return approval(ctx, inv, t, earlier, args, b)
}
