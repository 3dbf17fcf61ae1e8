package gate

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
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
	inv := g.records.Open(ctx, id)
	err := g.work(ctx, inv)
	if errors.Is(err, problem.NotFound) { // its user has been deleted
		return time.Time{}, nil
	}
	return inv.Due(), err
}

func (g *Gate) work(ctx context.Context, inv *records.Handle) error {
	if err := inv.Refresh(ctx); err != nil {
		return err
	}
	if inv.ForWorker() && !g.records.Now().Before(inv.Step(inv.PendingSide()).NotBefore) {
		a := attempt{side: inv.PendingSide(), token: newToken(), canHold: true}
		if won, err := inv.Claim(ctx, a.side, a.token, inv.ClaimReady(a.side, a.token, g.records.Now())); !won {
			return err
		}
		return g.runner.perform(ctx, inv, a)
	}
	if g.records.Now().Before(inv.CollectAt) {
		return nil
	}
	return g.collector.collect(ctx, inv, false)
}
