package sessions

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// leaseMargin is the time that a call needs, after its time-out, to give the session back.
	leaseMargin = 10 * time.Second
	// askingLease is as long as a function can hold a call open.
	askingLease  = 15 * time.Minute
	writeTimeout = 3 * time.Second
)

// ErrBusy means that another call has the session.
var ErrBusy = errors.New("sessions: in use by another call")

// Lease is one call's turn in a conversation's session. It must be released.
type Lease struct {
	// Session is nil if the call must begin one.
	Session *Session

	store *Store
	scope Scope
	token string
}

// Lease takes the session for a call with this time-out. It waits for another call to finish, for
// up to a third of the time-out, unless that call is waiting for the user. Then it is ErrBusy.
//
// A crash leaves the lease to lapse. The next call then gets no session, because the ids that
// were used in it are not known, and the tool may still be running.
func (s *Store) Lease(ctx context.Context, scope Scope, timeout time.Duration) (*Lease, error) {
	lease := &Lease{store: s, scope: scope, token: rand.Text()}
	giveUp := time.Now().Add(timeout / 3)
	item, err := lease.claim(ctx, "", timeout)
	for pause := 10 * time.Millisecond; err == nil && !lease.holds(item); pause = min(2*pause, 200*time.Millisecond) {
		switch lapsed := leaseUntilMS.Of(item) <= s.Now().UnixMilli(); {
		case ctx.Err() != nil, !lapsed && (asking.Of(item) != 0 || time.Now().After(giveUp)):
			return nil, ErrBusy
		case lapsed: // or given back
			item, err = lease.claim(ctx, holder.Of(item), timeout)
		case store.Sleep(ctx, pause) == nil:
			item, err = orMissing(s.Table.Get(ctx, scope.key()))
		}
	}
	if err == nil && usedAtMS.Of(item) > s.Now().Add(-lifetime).UnixMilli() {
		lease.Session, err = s.open(ctx, scope, item)
	}
	if err != nil {
		return nil, fmt.Errorf("leasing an MCP session: %w", err)
	}
	return lease, nil
}

// claim takes the item from its last holder, which is "" unless that one's lease has lapsed.
func (l *Lease) claim(ctx context.Context, from string, timeout time.Duration) (store.Item, error) {
	now := l.store.Now()
	move := store.Move{If: store.Guard{holder.Is(from)}, Set: store.Change{
		store.FormatVersion.To(formatVersion), store.DeleteAtSeconds.To(now.Add(lifetime).Unix()),
		holder.To(l.token), leaseUntilMS.To(now.Add(timeout + leaseMargin).UnixMilli()), asking.Remove(),
	}}
	if from != "" {
		move.Set = append(move.Set, sealedSession.Remove())
	}
	item, _, err := store.Claim(ctx, l.store.Table, l.scope.key(), move, l.holds)
	return orMissing(item, err)
}

func (l *Lease) holds(item store.Item) bool { return holder.Of(item) == l.token }

func orMissing(item store.Item, err error) (store.Item, error) {
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return item, err
}

// Asking extends the lease while the user answers a question, and tells other calls not to wait.
func (l *Lease) Asking(ctx context.Context) error {
	return l.write(ctx, func(ctx context.Context, mine store.Guard) error {
		_, err := l.store.Table.Apply(ctx, l.scope.key(), store.Move{If: mine, Set: store.Change{
			asking.To(1), leaseUntilMS.To(l.store.Now().Add(askingLease).UnixMilli()),
		}})
		return err
	})
}

// Release stores the session for the next call, or forgets it if it is nil. kept is false if no call
// can find the session any more, as when the user was deleted meanwhile. The caller should then end it.
func (l *Lease) Release(ctx context.Context, session *Session) (kept bool, err error) {
	key := l.scope.key()
	err = l.write(ctx, func(ctx context.Context, mine store.Guard) error {
		if session == nil {
			return l.store.Table.Delete(ctx, key, mine)
		}
		sealed, err := l.store.Box.Seal(ctx, l.scope.purpose(key), string(jsonval.Of(session)))
		if err != nil {
			return err
		}
		item, _, err := store.ApplyOrGet(ctx, l.store.Table, key, store.Move{If: mine, Set: store.Change{
			sealedSession.To(sealed), usedAtMS.To(l.store.Now().UnixMilli()), holder.Remove(), leaseUntilMS.Remove(), asking.Remove(),
		}})
		kept = sealedSession.Of(item) == sealed
		return err
	})
	return kept, err
}

// write goes on after the call's context has ended. Having lost the lease is no error.
func (l *Lease) write(ctx context.Context, write func(ctx context.Context, mine store.Guard) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if err := write(ctx, store.Guard{holder.Is(l.token)}); err != nil && !errors.Is(err, store.ErrGuard) && !errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("storing an MCP session: %w", err)
	}
	return nil
}
