package gate

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// runner sees a claim through: it has the step sent, and makes the move that ends the attempt.
type runner struct {
	records     *records.Records
	targets     *targets
	permissions *permissions
	sender      *sender
	planner     *planner
	edits       *edits
	results     *results
	collector   *collector
}

// attempt is a claim that this process has won.
type attempt struct {
	side    invocation.Side
	token   string
	awaited bool // by the invoke request
	canHold bool // the call may stay open while a person answers
	// old are an edit's old values, if they were read just ahead of this attempt.
	old jsonval.Value
	// contact is what has come of a run's claim so far, for whichever move ends it.
	contact invocation.Contact
}

// perform calls the app under a claim, once, and writes the outcome. If the
// process dies in between, the lease lapses and the step becomes unknown.
func (r *runner) perform(ctx context.Context, inv *records.Handle, a attempt) error {
	number := inv.Step(a.side).Attempt
	t, request, err := r.prepare(ctx, inv, &a)
	if err != nil {
		return r.endUnsent(ctx, inv, a, t, err)
	}

	leaseEnd, release := inv.Step(a.side).LeaseEnd(), func() {}
	if a.canHold && a.side == invocation.Run {
		request.Ask, release = heldCall{r.records, inv, t, a.token}.open(ctx)
	}
	outcome, err := r.sender.send(ctx, inv, t, request, leaseEnd.Add(-invocation.LeaseMargin))
	release()
	a.contact.TokenRejected = outcome.turnedAway
	switch {
	case err != nil:
		return r.endUnsent(ctx, inv, a, t, err)
	case outcome.Retryable:
		return r.notReached(ctx, inv, a, t, outcome.Outcome)
	case outcome.Status != call.Riskier:
		a.contact.Account = outcome.account
	}

	switch outcome.Status {
	case call.Done:
		if a.side == invocation.Undo && inv.UndoCheck != "" && r.edits.notRestored(ctx, inv, t, outcome.Outcome) {
			why := refuse(invocation.AppError, "%s took the undo, but does not show all of the old values", t.app.Name)
			return r.fail(ctx, inv, a, invocation.Ending{Why: why, Unknown: true, By: invocation.ByApp})
		}
		return r.succeed(ctx, inv, a, number, t, outcome.Outcome, invocation.ByApp)
	case call.Asking:
		return r.park(ctx, inv, a, func(earlier []invocation.Card) (invocation.Opening, error) {
			return openRound(ctx, inv, t, earlier, outcome.Outcome)
		})
	case call.Riskier:
		return r.park(ctx, inv, a, func(earlier []invocation.Card) (invocation.Opening, error) {
			if inv.Sent() {
				return invocation.Opening{}, refuse(invocation.Changed, "the app now marks it as %s, so it was not sent again", outcome.Risk)
			}
			opening, err := r.planner.askAfterAll(ctx, inv, t, earlier)
			opening.Risk = outcome.Risk
			return opening, err
		})
	default:
		ending := invocation.Ending{Why: failureIn(outcome.Outcome), Unknown: outcome.Status != call.Failed, By: invocation.ByApp}
		if a.side == invocation.Run && len(outcome.Result) <= records.MaxInlineBytes {
			ending.Result = invocation.Value(outcome.Result)
		}
		return r.fail(ctx, inv, a, ending)
	}
}

// prepare builds the request for a step that has just been claimed.
func (r *runner) prepare(ctx context.Context, inv *records.Handle, a *attempt) (target, outgoing, error) {
	side := a.side
	t, args, err := r.targets.withArgs(ctx, inv, side)
	if err != nil {
		return t, outgoing{}, err
	}
	if err := r.permissions.stillAllowed(ctx, inv, side, t, args); err != nil {
		return t, outgoing{}, err
	}
	request, err := r.sender.request(ctx, inv, t, args, true)
	if err != nil {
		return t, request, err
	}
	step := inv.Step(side)
	request.Undo, request.Key = side == invocation.Undo, inv.IdempotencyKey(side)
	request.Timeout, request.AllowedRisk = step.Route.Timeout, inv.AllowedRisk(side)
	if inv.SealedPreview != "" || inv.SealedUndoArgs != "" {
		request.Hidden = allSecrets(t, request.Secrets)
	}
	if side == invocation.Run {
		if request.Preview, err = inv.Values.LoadForApp(ctx, inv.Preview, inv.SealedPreview); err == nil {
			request.Resume, err = resume(ctx, inv)
		}
	}
	if err == nil {
		err = r.checkEdit(ctx, inv, a, t, args, &request)
	}
	if err == nil && side == invocation.Run {
		err = r.permissions.charge(ctx, inv, t, args)
	}
	if err == nil && !r.records.Now().Before(step.LeaseEnd()) {
		err = errOutOfTime
	}
	return t, request, err
}

// checkEdit keeps an edit, or its undo, from replacing a later change. The time that it takes
// comes out of the call's, so that both fit in the lease.
func (r *runner) checkEdit(ctx context.Context, inv *records.Handle, a *attempt, t target, args jsonval.Value, request *outgoing) (err error) {
	if a.side == invocation.Run && inv.OldValues == "" || a.side == invocation.Undo && inv.UndoCheck == "" {
		return nil
	}
	began := r.records.Now()
	if a.side == invocation.Undo {
		request.IfMatch, err = r.edits.checkUndo(ctx, inv, t)
	} else {
		a.old, err = r.edits.checkRun(ctx, inv, t, args)
	}
	if err != nil {
		return err
	}
	request.Timeout -= min(r.records.Now().Sub(began), request.Timeout/2)
	request.AccessToken, request.account, err = r.sender.accessToken(ctx, inv, t) // the read may have had it renewed
	return err
}
