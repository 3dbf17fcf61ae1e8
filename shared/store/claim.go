package store

import (
	"context"
	"errors"
	"time"
)

// ApplyOrGet makes the move, and returns the item as it then stands even if the guard did
// not hold. Callers must judge by the item, because a write whose reply was lost fails its
// own guard when it is sent again. applied is true only if this call is known to have landed.
func ApplyOrGet(ctx context.Context, s Store, key Key, move Move) (item Item, applied bool, err error) {
	item, err = s.Apply(ctx, key, move)
	if errors.Is(err, ErrGuard) {
		item, err = s.Get(ctx, key)
		return item, false, err
	}
	return item, err == nil, err
}

// Claim is ApplyOrGet for a move that takes a lock. A write that failed may still have landed,
// and then nobody else can take the lock, so Claim looks whether it holds it before it gives up.
func Claim(ctx context.Context, s Store, key Key, move Move, holds func(Item) bool) (item Item, applied bool, err error) {
	item, applied, err = ApplyOrGet(ctx, s, key, move)
	if err != nil && !errors.Is(err, ErrNotFound) {
		if current, readErr := s.Get(ctx, key); readErr == nil && holds(current) {
			return current, false, nil
		}
	}
	return item, applied, err
}

// WriteWithRetry keeps trying a write through an outage of about 13 seconds, or until pause
// fails. Use it for an outcome that would otherwise be lost. ErrGuard and ErrNotFound end it at once.
func WriteWithRetry(ctx context.Context, pause func(context.Context, time.Duration) error, write func() error) error {
	const firstPause, lastPause = 50 * time.Millisecond, 8 * time.Second
	for wait := firstPause; ; wait *= 2 {
		err := write()
		if err == nil || errors.Is(err, ErrGuard) || errors.Is(err, ErrNotFound) || wait > lastPause || pause(ctx, wait) != nil {
			return err
		}
	}
}

// Sleep is the pause between real tries. It returns the context's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
