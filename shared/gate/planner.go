package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// planner decides what comes next for a run that has not been sent: a card, or the run.
type planner struct {
	records     *records.Records
	permissions *permissions
	sender      *sender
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
	switch {
	case err != nil:
		return plan{}, err
	case mustAsk:
		opening, err := p.approval(ctx, inv, t, earlier, args)
		return plan{invocation.ToCard(opening), true}, err
	case inv.Approved: // it runs on the basis that the user saw
		return plan{stage: toRun(inv, token)}, nil
	default:
		basis, _, err := p.basis(ctx, inv, t, args)
		return plan{stage: basis.Then(toRun(inv, token))}, err
	}
}

// toRun claims the run for the token if this request can see it through.
func toRun(inv *records.Handle, token string) invocation.Stage {
	if token == "" || inv.Run.Route.Via != invocation.ViaRequest {
		return invocation.ToReady
	}
	return invocation.ToRunning(token)
}

// approval freezes the run's basis with the card that shows it.
func (p *planner) approval(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, args jsonval.Value) (invocation.Opening, error) {
	basis, words, err := p.basis(ctx, inv, t, args)
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := inv.NextCard(ctx, earlier, inv.ApprovalCard(t.action, words, arguments.Labels(t.action)), t.action.CardTimeout())
	if opening.Basis = basis; t.action.Risk.Exceeds(inv.Risk) { // the manifest changed while an earlier card waited
		opening.Risk = t.action.Risk
	}
	return opening, err
}

// askAfterAll raises the card for a tool that says it risks more than its manifest does.
func (p *planner) askAfterAll(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, risk manifest.Risk) (invocation.Opening, error) {
	if inv.Sent() {
		return invocation.Opening{}, refuse(invocation.Changed, "the app now marks it as %s, so it was not sent again", risk)
	}
	args, err := inv.Values.Load(ctx, inv.Args)
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := p.approval(ctx, inv, t, earlier, args)
	opening.Risk = risk
	return opening, err
}
