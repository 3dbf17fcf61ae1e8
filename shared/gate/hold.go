package gate

import (
	"context"
	"sync"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

const (
	holdPoll = 250 * time.Millisecond
	// holdReserve is what the worker keeps of its time to deliver a last-moment
	// answer, and to write the outcome.
	holdReserve = 30 * time.Second
)

// hold returns the function with which an app asks a question in mid-call. It
// runs on the session's goroutine, so the caller must release it before it
// touches the entry again.
func (e *entry) hold(ctx context.Context, t target, token string) (ask func(context.Context, call.Question) (call.Answer, error), release func()) {
	var busy sync.Mutex
	open, closeCall := context.WithCancel(ctx)
	asked := 0
	ask = func(wanted context.Context, q call.Question) (call.Answer, error) {
		busy.Lock()
		defer busy.Unlock()
		if asked++; asked > maxRounds {
			return call.Answer{}, forApp(ctx, errTooManyRounds)
		}
		wanted, cancel := context.WithCancel(wanted)
		defer cancel()
		defer context.AfterFunc(open, cancel)()
		err := open.Err()
		if err == nil {
			err = e.openHeld(ctx, t, token, q)
		}
		if err != nil {
			return call.Answer{}, forApp(ctx, err)
		}
		return e.awaitAnswer(ctx, wanted, token)
	}
	return ask, func() {
		closeCall()
		busy.Lock()
		defer busy.Unlock()
	}
}

// forApp is an error as the app that asked is told it.
func forApp(ctx context.Context, err error) error {
	return problem.New(problem.InvalidRequest, "%s", failureOf(ctx, err).Text)
}

func (e *entry) openHeld(ctx context.Context, t target, token string, q call.Question) error {
	card, err := questionCard(q)
	if err != nil {
		return err
	}
	timeout := t.action.CardTimeout()
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)-holdReserve)
	}
	earlier, err := e.cards(ctx)
	if err == nil {
		err = canShow(earlier, q)
	}
	if err != nil {
		return err
	}
	opening, err := e.opening(ctx, earlier, card, timeout)
	if err != nil {
		return err
	}
	if err := e.insist(ctx, e.Hold(token, opening, e.gate.Now())); err != nil {
		return err
	}
	if e.Run.Claim != token || e.Card != opening.Name {
		return refuse(call.Invalid, "the call has been given up")
	}
	return nil
}

// awaitAnswer watches the record until its card closes. An app that stops
// waiting would take a late answer and drop it, so then the card closes too.
func (e *entry) awaitAnswer(ctx, wanted context.Context, token string) (call.Answer, error) {
	card := e.LastCard()
	for e.Held() && e.LastCard() == card {
		if gaveUp := e.gate.Pause(wanted, holdPoll); gaveUp != nil {
			reply := invocation.Reply{State: invocation.CardExpired, By: invocation.ByApp}
			if err := e.insist(ctx, invocation.Dismiss(card, reply, e.gate.Now(), invocation.ToHeldCall)); err != nil {
				logline.Fault(ctx, err)
			}
			return call.Answer{}, gaveUp
		}
		if err := e.catchUp(ctx); err != nil {
			logline.Fault(ctx, err)
		}
	}
	if e.Run.Claim != token { // the call has been given up, and the answer dropped
		return invocation.CardCancelled.Reply(nil), nil
	}
	answer, err := e.lastAnswer(ctx)
	if err != nil {
		return answer, forApp(ctx, err)
	}
	return answer, nil
}
