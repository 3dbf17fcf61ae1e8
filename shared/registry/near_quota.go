package registry

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	markFor        = time.Hour
	renewMarkAfter = 10 * time.Minute
	maxMarks       = 200
)

// NearQuota reports whether the user was lately near the limit of open cards.
// Only then need a request count them.
func (r *Registry) NearQuota(ctx context.Context, owner store.Owner) (bool, error) {
	return r.markedAt(ctx, owner, r.now())
}

func (r *Registry) markedAt(ctx context.Context, owner store.Owner, at time.Time) (bool, error) {
	current, err := r.readRoster(ctx)
	return err == nil && current.NearQuota[owner] > at.Unix(), err
}

// MarkNearQuota marks the user for an hour. It seldom writes, however often it
// is called. When there are too many marks, the oldest gives way.
func (r *Registry) MarkNearQuota(ctx context.Context, owner store.Owner) error {
	now := r.now()
	if recent, err := r.markedAt(ctx, owner, now.Add(markFor-renewMarkAfter)); recent || err != nil {
		return err
	}
	err := r.edit(ctx, rosterKey(), onRoster(func(current *roster) error {
		marks := current.NearQuota
		maps.DeleteFunc(marks, func(marked store.Owner, until int64) bool { return marked == owner || until <= now.Unix() })
		if len(marks) >= maxMarks {
			delete(marks, slices.MinFunc(slices.Collect(maps.Keys(marks)), func(a, b store.Owner) int { return cmp.Compare(marks[a], marks[b]) }))
		}
		marks[owner] = now.Add(markFor).Unix()
		return nil
	}))
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}
