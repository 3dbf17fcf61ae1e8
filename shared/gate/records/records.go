// Package records reads and moves invocations in the table, and keeps their large values
// in the file store. It decides nothing: the moves are in invocation, and gate chooses them.
package records

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// ErrNotFound is also the answer for another user's invocation, or another app's, so
// that nobody learns that it exists.
var ErrNotFound = problem.New(problem.NotFound, "there is no such invocation or card")

// Records is every invocation.
type Records struct {
	Table     store.Store
	Blobs     blob.Store
	Box       *secret.Box
	Retention time.Duration
	// Now is the clock of windows, leases and cards.
	Now func() time.Time
	// Pause waits between polls, and between tries of a write.
	Pause func(context.Context, time.Duration) error
}

// Of returns a handle on a record that is already in hand.
func (r *Records) Of(record *invocation.Record) *Handle {
	return &Handle{Record: record, Values: &Values{records: r, id: record.ID}, records: r}
}

// FromItem returns a handle on an item that a query found.
func (r *Records) FromItem(item store.Item) (*Handle, error) {
	record, err := invocation.Decode(item)
	if err != nil {
		return nil, err
	}
	return r.Of(record), nil
}

// Open returns a handle on the invocation that a request is about. It reads nothing yet.
func (r *Records) Open(ctx context.Context, id invocation.ID) *Handle {
	logline.Note(ctx, "invocation_id", string(id))
	return r.Of(&invocation.Record{ID: id})
}

// OpenFor is Open for an id that a caller sent.
func (r *Records) OpenFor(ctx context.Context, caller auth.Caller, id string) (*Handle, error) {
	parsed, ok := invocation.ParseID(id)
	if !ok || !caller.ActsForHost() && parsed.Owner() != store.OwnerOf(caller.User) {
		return nil, ErrNotFound
	}
	return r.Open(ctx, parsed), nil
}

// OpenCard is OpenFor for a card's id.
func (r *Records) OpenCard(ctx context.Context, caller auth.Caller, cardID string) (*Handle, invocation.CardID, error) {
	id, ok := invocation.ParseCardID(cardID)
	if !ok || !MaySee(caller, id.Name) {
		return nil, id, ErrNotFound
	}
	inv, err := r.OpenFor(ctx, caller, string(id.Invocation))
	return inv, id, err
}

// MaySee keeps Tapgate's own cards from a panel.
func MaySee(caller auth.Caller, name invocation.CardName) bool {
	return caller.Kind != auth.Panel || !name.Kind().HiddenFromPanels()
}

// Find reads the invocation that a caller names, as it stands now.
func (r *Records) Find(ctx context.Context, caller auth.Caller, id string) (*Handle, error) {
	inv, err := r.OpenFor(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return inv, inv.Refresh(ctx)
}

// ValueGone reports whether a large value has been deleted ahead of its record, as
// happens when DynamoDB is late with a record past its retention.
func ValueGone(err error) bool { return errors.Is(err, blob.ErrNotFound) }

// WithWriteReserve returns a context that ends early enough to leave time for a write.
func WithWriteReserve(ctx context.Context) (context.Context, context.CancelFunc) {
	const most = 8 * time.Second
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-min(most, time.Until(deadline)/4)))
	}
	return context.WithCancel(ctx)
}
