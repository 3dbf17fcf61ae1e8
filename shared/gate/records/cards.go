package records

import (
	"context"
	"time"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// LoadFiles returns the files that the arguments name.
func (h *Handle) LoadFiles(ctx context.Context) ([]file.Ref, error) {
	return Decode[[]file.Ref](ctx, h.Values, h.Files)
}

// LoadCards returns every card that has waited, each with its state.
func (h *Handle) LoadCards(ctx context.Context) ([]invocation.Card, error) {
	return h.CardsOnceClosed(ctx, invocation.Reply{State: h.Answer, Digest: h.AnswerDigest, Content: h.Content})
}

// CardsOnceClosed returns the cards as they will stand after a reply to the last.
func (h *Handle) CardsOnceClosed(ctx context.Context, reply invocation.Reply) ([]invocation.Card, error) {
	cards, err := Decode[[]invocation.Card](ctx, h.Values, h.Cards)
	if len(cards) > 0 {
		last := &cards[len(cards)-1]
		last.State, last.AnswerDigest = reply.State, reply.Digest
		if err == nil && reply.Content != "" {
			last.Content, err = h.Values.Load(ctx, reply.Content)
		}
	}
	return cards, err
}

// NextCard stores a new card after the earlier ones, for a move to open.
func (h *Handle) NextCard(ctx context.Context, earlier []invocation.Card, card invocation.Card, timeout time.Duration) (invocation.Opening, error) {
	if h.lostWrite != nil { // it may have opened or closed a card, so this one cannot be numbered
		return invocation.Opening{}, h.lostWrite
	}
	card.ExpiresAtMS = h.records.Now().Add(timeout).UnixMilli()
	if created := h.CreatedAt(); !created.IsZero() {
		card.ExpiresAtMS = min(card.ExpiresAtMS, created.Add(invocation.MaxWait).UnixMilli())
	}
	cards, err := h.Values.Keep(ctx, jsonval.Of(append(earlier, card)))
	return invocation.Opening{
		Name: invocation.NameCard(len(earlier)+1, card.Kind), Cards: cards,
		ExpiresAt: card.ExpiresAt(), KeepUntil: card.ExpiresAt().Add(h.records.Retention),
	}, err
}
