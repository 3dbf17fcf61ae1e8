package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// Another user's things, and another app's, look just like those that do not exist.
var errNotFound = problem.New(problem.NotFound, "there is no such invocation or card")

// entry is one invocation in one request's hands: its record as last seen, and
// the large values fetched for it so far.
type entry struct {
	*invocation.Record
	gate   *Gate
	values map[invocation.Value]jsonval.Value
	// lostWrite is why insist gave up on a move, which may have landed or may yet.
	lostWrite error
	// identity is that of the account whose token was last fetched.
	identity string
	// wroteBlobs means that keep has stored a large value.
	wroteBlobs bool
}

// entry returns an invocation that has not been read yet.
func (g *Gate) entry(ctx context.Context, id invocation.ID) *entry {
	logline.Note(ctx, "invocation_id", string(id))
	return &entry{Record: &invocation.Record{ID: id}, gate: g}
}

// entryFor is entry for an id that a caller sent.
func (g *Gate) entryFor(ctx context.Context, viewer Viewer, text string) (*entry, error) {
	id, ok := invocation.ParseID(text)
	if !ok || !viewer.trusted() && id.Owner() != store.OwnerOf(viewer.User) {
		return nil, errNotFound
	}
	return g.entry(ctx, id), nil
}

// find reads the invocation that a caller names, as it stands now.
func (g *Gate) find(ctx context.Context, viewer Viewer, id string) (*entry, error) {
	e, err := g.entryFor(ctx, viewer, id)
	if err != nil {
		return nil, err
	}
	return e, e.catchUp(ctx)
}

func (e *entry) hiddenFrom(viewer Viewer) bool {
	return viewer.Kind == auth.Panel && (e.App != viewer.App || e.AppInstance != viewer.AppInstance)
}

func (e *entry) take(item store.Item) error {
	record, err := invocation.Decode(item)
	if err == nil {
		e.Record = record
	}
	return err
}

func (e *entry) read(ctx context.Context) error {
	item, err := e.gate.Store.Get(ctx, e.ID.Key())
	if errors.Is(err, store.ErrNotFound) {
		return errNotFound
	}
	if err != nil {
		return fmt.Errorf("reading an invocation: %w", err)
	}
	return e.take(item)
}

// move tries a move. Either way it leaves the record as it then stands, so the
// caller looks at the record to learn what happened: a write whose reply was
// lost fails its own guard when it is retried.
func (e *entry) move(ctx context.Context, move store.Move) error {
	item, err := e.gate.Store.Apply(ctx, e.ID.Key(), move)
	if errors.Is(err, store.ErrGuard) {
		if err = e.read(ctx); errors.Is(err, problem.NotFound) {
			e.discardValues(ctx)
		}
		return err
	}
	if err != nil {
		return fmt.Errorf("making the move %s: %w", move.Name, err)
	}
	if err = e.take(item); err == nil {
		note(ctx, e.Record)
	}
	return err
}

// claim tries a move that may claim a step for the token, and reports whether
// the token now holds it. A write that failed may still have landed, and then
// nobody else can run the step, so it looks before it gives up.
func (e *entry) claim(ctx context.Context, side invocation.Side, token string, move store.Move) (bool, error) {
	err := e.move(ctx, move)
	if err != nil && (problem.As(err) != nil || e.read(ctx) != nil || !e.Step(side).Holds(token)) {
		return false, err
	}
	return e.Step(side).Holds(token), nil
}

// insist makes a move that records what an app did. Nobody else knows that, so
// it keeps trying through a short outage.
func (e *entry) insist(ctx context.Context, move store.Move) error {
	const firstPause, lastPause = 50 * time.Millisecond, 8 * time.Second
	for pause := firstPause; ; pause *= 2 {
		err := e.move(ctx, move)
		if err == nil || problem.As(err) != nil {
			return err
		}
		if pause > lastPause || e.gate.Pause(ctx, pause) != nil {
			e.lostWrite = err
			return err
		}
	}
}

// settle writes whatever the passing of time has decided.
func (e *entry) settle(ctx context.Context) error {
	for {
		seen := e.Revision
		move, overdue := e.Overdue(e.gate.Now())
		if !overdue {
			return nil
		}
		if err := e.move(ctx, move); err != nil || e.Revision == seen {
			return err
		}
	}
}

func (e *entry) catchUp(ctx context.Context) error {
	if err := e.read(ctx); err != nil {
		return err
	}
	return e.settle(ctx)
}

// note logs and counts a move that has just landed.
func note(ctx context.Context, r *invocation.Record) {
	step := r.Step(r.PendingSide())
	logline.Note(ctx, "action", r.App+"."+r.Action)
	logline.Note(ctx, "state", string(r.Run.State))
	for metric, happened := range map[logline.Metric]bool{
		logline.Asked:    r.News.Has(invocation.CardOpened),
		logline.Approved: r.News.Has(invocation.CardClosed) && r.Answer == invocation.CardAccepted && r.Card.Kind().Approves(),
		logline.Declined: r.Run.State == invocation.Declined,
		logline.Ran:      r.News.Has(invocation.Finished) && r.Run.State == invocation.Done,
		logline.Undone:   r.News.Has(invocation.Undone),
		logline.Failed:   step.State == invocation.Failed,
		logline.Unknown:  step.State == invocation.Unknown,
	} {
		if happened {
			logline.Count(ctx, metric)
		}
	}
}
