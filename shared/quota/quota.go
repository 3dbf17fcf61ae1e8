// Package quota stops an agent in a loop from burying a user in cards, or from
// filling their partition. Counting is done by sampling the table's stream, and
// only a user who nears a limit is counted exactly, so other users' requests
// cost no extra read.
package quota

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// MaxOpenCards is about how many cards one user can have open.
	MaxOpenCards = 2000
	// partitionBytes leaves room under DynamoDB's 10 GB for one partition of a
	// table with local indexes. A full one would refuse finishing writes.
	partitionBytes = 8 << 30
	// deletionLag is how long DynamoDB may take to delete an expired item.
	deletionLag = 3 * day
	day         = 24 * time.Hour

	// From nearOpenCards on, each new card costs a count. The cards that are left
	// all escape the sampling once in 400,000 times, and the next sample mends that.
	nearOpenCards  = MaxOpenCards - 200
	cardsPerSample = 16
	bytesPerSample = 256 << 10
)

const usedBytes store.Number = "bytes"

// Quota holds each user to the limits.
type Quota struct {
	Store     store.Store
	Registry  *registry.Registry
	Now       func() time.Time
	Retention time.Duration
}

// Check refuses a new invocation or upload for a user who is at a limit.
func (q *Quota) Check(ctx context.Context, owner store.Owner, raisesCard bool) error {
	if near, err := q.Registry.NearQuota(ctx, owner); err != nil || !near {
		return err
	}
	usage, err := q.Store.Get(ctx, q.today(owner))
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("reading a user's usage: %w", err)
	}
	if usedBytes.Of(usage) >= q.dailyBytes() {
		return problem.New(problem.TooManyInvocations, "this user's invocations and files have filled today's %d MB of records; more can be added after midnight UTC", q.dailyBytes()>>20)
	}
	if !raisesCard {
		return nil
	}
	open, err := q.openCards(ctx, owner)
	if err == nil && open >= MaxOpenCards {
		return problem.New(problem.TooManyCards, "this user has %d open cards; withdraw some, or wait for answers", open)
	}
	return err
}

// Watch looks at a record as a move left it, and marks a user who nears a limit.
func (q *Quota) Watch(ctx context.Context, record *invocation.Record, item store.Item) error {
	opened, owner := record.Events.Has(invocation.CardOpened), record.ID.Owner()
	if opened && rand.IntN(cardsPerSample) == 0 {
		open, err := q.openCards(ctx, owner)
		if err != nil {
			return err
		}
		if open >= nearOpenCards {
			if err := q.Registry.MarkNearQuota(ctx, owner); err != nil {
				return err
			}
		}
	}
	if opened || record.Events.Has(invocation.Finished) {
		return q.Charge(ctx, owner, item)
	}
	return nil
}

// Charge counts an item towards the user's day, and marks a user who nears its limit.
func (q *Quota) Charge(ctx context.Context, owner store.Owner, item store.Item) error {
	if rand.IntN(bytesPerSample) >= len(jsonval.Of(item)) {
		return nil
	}
	usage, err := q.Store.Apply(ctx, q.today(owner), store.Move{Set: store.Change{
		store.FormatVersion.To(1), usedBytes.Add(bytesPerSample), store.DeleteAtSeconds.To(q.Now().Add(2 * day).Unix()),
	}})
	if err != nil {
		return fmt.Errorf("adding to a user's usage: %w", err)
	}
	if usedBytes.Of(usage) < q.dailyBytes()*3/4 {
		return nil
	}
	return q.Registry.MarkNearQuota(ctx, owner)
}

func (q *Quota) dailyBytes() int64 { return partitionBytes / int64((q.Retention+deletionLag)/day) }

func (q *Quota) today(owner store.Owner) store.Key {
	return owner.Key("q#" + q.Now().UTC().Format(time.DateOnly))
}

// openCards counts no further than the limit. One page of the index holds that many.
func (q *Quota) openCards(ctx context.Context, owner store.Owner) (int, error) {
	query := invocation.OpenCards(owner, q.Now())
	query.Count, query.Limit = true, MaxOpenCards
	page, err := q.Store.Query(ctx, query)
	if err != nil {
		return 0, fmt.Errorf("counting a user's open cards: %w", err)
	}
	return page.Count, nil
}
