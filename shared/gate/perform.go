package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const maxErrorLength = 1000

// attempt is a claim that this process has won.
type attempt struct {
	side    invocation.Side
	token   string
	awaited bool // by the invoke request
	canHold bool // the call may stay open while a person answers
	// contact is what has come of a run's claim so far, for whichever move ends it.
	contact invocation.Contact
}

// perform calls the app under a claim, once, and writes the outcome. If the
// process dies in between, the lease lapses and the step becomes unknown.
func (e *entry) perform(ctx context.Context, a attempt) error {
	number := e.Step(a.side).Attempt
	t, request, err := e.prepare(ctx, a.side)
	if err != nil {
		return e.holdBack(ctx, a, t, err)
	}

	leaseEnd, release := e.Step(a.side).LeaseEnd(), func() {}
	if a.canHold && a.side == invocation.Run {
		request.Ask, release = e.hold(ctx, t, a.token)
	}
	outcome, err := e.send(ctx, t, request, leaseEnd.Add(-invocation.LeaseMargin))
	release()
	a.contact.TurnedAway = outcome.TurnedAway
	switch {
	case err != nil:
		return e.holdBack(ctx, a, t, err)
	case outcome.Retryable:
		return e.notReached(ctx, a, t, outcome.Outcome)
	case outcome.Status != call.Riskier && t.action.Account != "":
		a.contact.Account = e.identity
	}

	switch outcome.Status {
	case call.Done:
		return e.succeed(ctx, a, number, t, outcome.Outcome, invocation.ByApp)
	case call.Asking:
		return e.park(ctx, a, func(earlier []invocation.Card) (invocation.Opening, error) {
			return e.openRound(ctx, t, earlier, outcome.Outcome)
		})
	case call.Riskier:
		return e.park(ctx, a, func(earlier []invocation.Card) (invocation.Opening, error) {
			return e.askAfterAll(ctx, t, earlier, outcome.Risk)
		})
	default:
		ending := invocation.Ending{Why: failureIn(outcome.Outcome), Unknown: outcome.Status != call.Failed, By: invocation.ByApp}
		if a.side == invocation.Run && len(outcome.Result) <= maxInlineBytes {
			ending.Result = invocation.Value(outcome.Result)
		}
		return e.fail(ctx, a, ending)
	}
}

func failureIn(outcome call.Outcome) invocation.Failure {
	return invocation.Failure{Code: outcome.Code, Text: outcome.Error}
}

// holdBack ends an attempt that could not be sent. An outage only postpones it. If
// only the user can help, and the app has done nothing yet, they get a card.
func (e *entry) holdBack(ctx context.Context, a attempt, t target, err error) error {
	need, needsUser := errors.AsType[*unmet](err)
	// An app that refuses the token of an account just connected would refuse the next too.
	inVain := a.contact.TurnedAway && e.Card.Kind() == invocation.Connect
	if needsUser && a.side == invocation.Run && !e.Sent() && !inVain {
		return e.park(ctx, a, func(earlier []invocation.Card) (invocation.Opening, error) {
			return e.opening(ctx, earlier, need.card, t.action.CardTimeout())
		})
	}
	ending := invocation.Ending{Why: e.unsent(ctx, err, a.contact.TurnedAway), By: invocation.ByTapgate}
	if passing := ending.Why.Code == call.Unavailable && !gone(err) || ending.Why.Code == call.TimedOut; passing {
		return e.postpone(ctx, a, ending)
	}
	if needsUser && a.side == invocation.Undo {
		ending.ConnectLabel = need.card.Label
	}
	return e.fail(ctx, a, ending)
}

// notReached keeps what the user has given, an approval or an answer, for when the app is
// back. An undo fails at once, since its button is still there.
func (e *entry) notReached(ctx context.Context, a attempt, t target, outcome call.Outcome) error {
	switch ending := (invocation.Ending{Why: failureIn(outcome), By: invocation.ByApp}); {
	case a.side == invocation.Undo:
		return e.fail(ctx, a, ending)
	case e.Round != "" && e.Card.Kind() == invocation.Form && e.Answer == invocation.CardAccepted:
		return e.park(ctx, a, func(earlier []invocation.Card) (invocation.Opening, error) { return e.askAgain(ctx, t, earlier) })
	default:
		return e.postpone(ctx, a, ending)
	}
}

// postpone fails the attempt if it may not wait.
func (e *entry) postpone(ctx context.Context, a attempt, ending invocation.Ending) error {
	if now := e.gate.Now(); e.MayPostpone(a.side, now) {
		return e.finish(ctx, a, e.Postpone(a.side, a.token, ending.Why, now))
	}
	return e.fail(ctx, a, ending)
}

func (e *entry) fail(ctx context.Context, a attempt, ending invocation.Ending) error {
	ending.Why.Text, ending.Awaited = clip.To(ending.Why.Text, maxErrorLength), a.awaited
	return e.finish(ctx, a, e.Fail(a.side, a.token, ending, e.gate.Now()))
}

// finish makes the move that ends an attempt.
func (e *entry) finish(ctx context.Context, a attempt, move store.Move) error {
	if a.side == invocation.Run {
		move = a.contact.Into(move)
	}
	return e.insist(ctx, move)
}

// park trades the claim for a card, or ends the attempt if there can be none.
func (e *entry) park(ctx context.Context, a attempt, open func(earlier []invocation.Card) (invocation.Opening, error)) error {
	if a.side == invocation.Undo {
		return e.fail(ctx, a, invocation.Ending{Why: refuse(call.Invalid, "the app asked a question, and an undo has no card"), By: invocation.ByTapgate})
	}
	var opening invocation.Opening
	earlier, err := e.cards(ctx)
	if err == nil {
		opening, err = open(earlier)
	}
	if err != nil {
		return e.fail(ctx, a, invocation.Ending{Why: failureOf(ctx, err), By: invocation.ByTapgate})
	}
	return e.finish(ctx, a, e.Park(a.token, opening, a.awaited, e.gate.Now()))
}

// askAfterAll raises the card for a tool that says it risks more than its manifest does.
func (e *entry) askAfterAll(ctx context.Context, t target, earlier []invocation.Card, risk manifest.Risk) (invocation.Opening, error) {
	if e.Sent() {
		return invocation.Opening{}, refuse(call.Changed, "the app now marks it as %s, so it was not sent again", risk)
	}
	args, err := e.load(ctx, e.Args)
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := e.approval(ctx, t, earlier, args)
	opening.Risk = risk
	return opening, err
}
