package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// Work does whatever an invocation needs that no request is doing: it writes
// what time has decided, runs a step that is ready, and fetches a result's
// files. It is safe to call at any time, and any number of times at once.
//
// It returns when the invocation is next due, or the zero time.
func (g *Gate) Work(ctx context.Context, id invocation.ID) (time.Time, error) {
	ctx, cancel := detach(ctx)
	defer cancel()
	e := g.entry(ctx, id)
	err := e.work(ctx)
	if errors.Is(err, problem.NotFound) { // its user has been deleted
		return time.Time{}, nil
	}
	return e.Due(), err
}

func (e *entry) work(ctx context.Context) error {
	if err := e.catchUp(ctx); err != nil {
		return err
	}
	if e.ForWorker() && !e.gate.Now().Before(e.Step(e.PendingSide()).NotBefore) {
		a := attempt{side: e.PendingSide(), token: newToken(), canHold: true}
		if won, err := e.claim(ctx, a.side, a.token, e.ClaimReady(a.side, a.token, e.gate.Now())); !won {
			return err
		}
		return e.perform(ctx, a)
	}
	if e.gate.Now().Before(e.CollectAt) {
		return nil
	}
	return e.collect(ctx, false)
}
