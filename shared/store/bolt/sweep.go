package bolt

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/store"
)

// sweepBatch is how many items Scan and DeleteExpired handle in one transaction.
const sweepBatch = 256

// Scan implements store.Scanner. No transaction is open while visit runs, so
// it may write.
func (s *Store) Scan(ctx context.Context, visit func(store.Item) error) error {
	var from []byte
	for {
		var batch []store.Item
		err := s.view(ctx, func(t table) error {
			// No key starts with FF, which is not UTF-8.
			for _, data := range between(t.bucket(itemsBucket), from, []byte{0xff}, false) {
				item, err := decode(data)
				if batch = append(batch, item); err != nil || len(batch) == sweepBatch {
					return err
				}
			}
			return nil
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		from = keyAfter(itemKey(batch[len(batch)-1].Key()))
		for _, item := range batch {
			if err := visit(item); err != nil {
				return err
			}
		}
	}
}

// DeleteExpired stands in for DynamoDB's time to live: it deletes the items
// whose store.DeleteAtSeconds is before now, and returns how many. With none
// due it costs one seek.
func (s *Store) DeleteExpired(ctx context.Context, now time.Time) (int, error) {
	for deleted := 0; ; {
		var due []store.Item
		err := s.write(ctx, func(t table) (refusal, failure error) {
			for _, key := range between(t.bucket(expiryBucket), nil, expiryKey(now.Unix()), false) {
				item, err := t.get(key)
				if err != nil {
					return err, nil
				}
				if due = append(due, item); len(due) == sweepBatch {
					break
				}
			}
			if len(due) == 0 {
				return store.ErrNotFound, nil
			}
			for _, item := range due {
				if err := t.replace(item, nil); err != nil {
					return nil, err
				}
			}
			return nil, nil
		})
		if errors.Is(err, store.ErrNotFound) {
			return deleted, nil
		}
		if err != nil {
			return deleted, err
		}
		deleted += len(due)
	}
}
