package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// plan is what comes next for a run that has not been sent.
type plan struct {
	stage invocation.Stage
	asks  bool
}

// plan finds the next card that the run must wait on, or else lets it run. With
// no token it is left to the worker. mustAsk is for a run that may no longer go untapped.
func (e *entry) plan(ctx context.Context, t target, earlier []invocation.Card, token string, mustAsk bool) (plan, error) {
	next, err := e.planRun(ctx, t, earlier, token, mustAsk)
	if need, needsUser := errors.AsType[*unmet](err); needsUser {
		opening, err := e.opening(ctx, earlier, need.card, t.action.CardTimeout())
		return plan{invocation.ToCard(opening), true}, err
	}
	if _, refused := errors.AsType[invocation.Failure](err); refused {
		return plan{stage: invocation.ToFailed(e.unsent(ctx, err, false))}, nil
	}
	return next, err
}

func (e *entry) planRun(ctx context.Context, t target, earlier []invocation.Card, token string, mustAsk bool) (plan, error) {
	args, err := e.load(ctx, e.Args)
	if err == nil && !mustAsk {
		mustAsk, err = e.needsTap(ctx, t, args)
	}
	if err == nil {
		err = e.prerequisites(ctx, t, mustAsk || e.Approved)
	}
	switch {
	case err != nil:
		return plan{}, err
	case mustAsk:
		opening, err := e.approval(ctx, t, earlier, args)
		return plan{invocation.ToCard(opening), true}, err
	case e.Approved: // it runs on the basis that the user saw
		return plan{stage: e.toRun(token)}, nil
	default:
		basis, _, err := e.basis(ctx, t, args)
		return plan{stage: basis.Then(e.toRun(token))}, err
	}
}

func (e *entry) needsTap(ctx context.Context, t target, args jsonval.Value) (asks bool, err error) {
	asks = !e.Approved && e.Asks(t.action, t.app.AlwaysAsks(t.action.ID), args, func() (will bool) {
		will, err = e.undoWillWork(ctx, t, args)
		return will
	})
	return asks, err
}

// toRun claims the run for the token if this request can see it through.
func (e *entry) toRun(token string) invocation.Stage {
	if token == "" || e.Run.Route.Via != invocation.ViaRequest {
		return invocation.ToReady
	}
	return invocation.ToRunning(token)
}

// approval freezes the run's basis with the card that shows it.
func (e *entry) approval(ctx context.Context, t target, earlier []invocation.Card, args jsonval.Value) (invocation.Opening, error) {
	basis, words, err := e.basis(ctx, t, args)
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := e.opening(ctx, earlier, e.ApprovalCard(t.action, words), t.action.CardTimeout())
	if opening.Basis = basis; t.action.Risk.Exceeds(e.Risk) { // the manifest changed while an earlier card waited
		opening.Risk = t.action.Risk
	}
	return opening, err
}

// opening stores a new card after the earlier ones.
func (e *entry) opening(ctx context.Context, earlier []invocation.Card, card invocation.Card, timeout time.Duration) (invocation.Opening, error) {
	if e.lostWrite != nil { // it may have opened or closed a card, so this one cannot be numbered
		return invocation.Opening{}, e.lostWrite
	}
	card.ExpiresAtMS = e.gate.Now().Add(timeout).UnixMilli()
	if created := e.CreatedAt(); !created.IsZero() {
		card.ExpiresAtMS = min(card.ExpiresAtMS, created.Add(invocation.MaxWait).UnixMilli())
	}
	cards, err := e.keep(ctx, jsonval.Of(append(earlier, card)))
	return invocation.Opening{
		Name: invocation.NameCard(len(earlier)+1, card.Kind), Cards: cards,
		ExpiresAt: card.ExpiresAt(), KeepUntil: card.ExpiresAt().Add(e.gate.Retention),
	}, err
}
