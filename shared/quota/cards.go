package quota

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// MaxOpenCards is about how many cards one user can have open.
	MaxOpenCards = 2000
	// MaxConversationCards is about how many of them one conversation can have.
	MaxConversationCards = 500
	// From this many below a limit, each new card costs a count. The cards that are left
	// all escape the sampling once in 400,000 times, and the next sample mends that.
	nearCards      = 200
	cardsPerSample = 16
)

// CheckCard refuses a new card for a user or a conversation that is at its limit.
func (q *Quota) CheckCard(ctx context.Context, owner store.Owner, conversation string) error {
	if near, err := q.Registry.NearQuota(ctx, owner); err != nil || !near {
		return err
	}
	return q.roomForCards(ctx, owner, conversation, 1)
}

func (q *Quota) watchCards(ctx context.Context, record *invocation.Record) error {
	if !record.Events.Has(invocation.CardOpened) || rand.IntN(cardsPerSample) != 0 {
		return nil
	}
	err := q.roomForCards(ctx, record.ID.Owner(), record.Conversation, nearCards)
	if errors.Is(err, problem.TooManyCards) {
		return q.Registry.MarkNearQuota(ctx, record.ID.Owner())
	}
	return err
}

// roomForCards returns TooManyCards unless that many more can be opened.
func (q *Quota) roomForCards(ctx context.Context, owner store.Owner, conversation string, more int) error {
	query := invocation.OpenCards(owner, q.Now())
	query.Count, query.Limit = true, MaxOpenCards // one page of the index holds that many
	page, err := q.Store.Query(ctx, query)
	whose, limit := "user", MaxOpenCards
	if err == nil && page.Count+more <= MaxOpenCards && page.Count+more > MaxConversationCards && conversation != "" {
		whose, limit, query.Filter = "conversation", MaxConversationCards, store.Guard{store.Conversation.Is(conversation)}
		page, err = q.Store.Query(ctx, query)
	}
	switch {
	case err != nil:
		return fmt.Errorf("counting a user's open cards: %w", err)
	case page.Count+more > limit:
		return problem.New(problem.TooManyCards, "this %s has %d open cards; withdraw some, or wait for answers", whose, page.Count)
	}
	return nil
}
