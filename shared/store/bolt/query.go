package bolt

import (
	"bytes"
	"context"
	"iter"

	"go.etcd.io/bbolt"

	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/mimic"
)

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, query store.Query) (page store.Page, err error) {
	err = s.view(ctx, func(t table) error {
		page, err = mimic.Page(query, t.within(query))
		return err
	})
	return page, err
}

// within yields the items inside the query's bounds, in its order.
func (t table) within(query store.Query) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		items := t.bucket(itemsBucket)
		index := items
		if query.Index != store.Table {
			index = t.bucket(string(query.Index))
		}
		low, high := bounds(query)
		for _, data := range between(index, low, high, query.Descending) {
			if query.Index != store.Table {
				data = items.Get(data)
			}
			if !yield(decode(data)) {
				return
			}
		}
	}
}

// bounds returns the range of keys that the query reads. It includes low, and not high.
func bounds(query store.Query) (low, high []byte) {
	low, high = tuple(query.Partition, query.From), keyAfter(tuple(query.Partition))
	if query.To != "" {
		high = keyAfter(tuple(query.Partition, query.To))
	}
	if query.After == nil {
		return low, high
	}
	after := tuple(query.Partition, query.AfterSort())
	if query.Index != store.Table {
		after = append(after, itemKey(query.After.Key)...)
	}
	if query.Descending {
		return low, after
	}
	return keyAfter(after), high
}

// between yields the entries from low up to, but not including, high.
func between(bucket *bbolt.Bucket, low, high []byte, descending bool) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := bucket.Cursor()
		var key, value []byte
		next := cursor.Next
		if descending {
			next = cursor.Prev
			if key, _ = cursor.Seek(high); key == nil {
				key, value = cursor.Last()
			} else {
				key, value = cursor.Prev()
			}
		} else {
			key, value = cursor.Seek(low)
		}
		for key != nil && bytes.Compare(key, low) >= 0 && bytes.Compare(key, high) < 0 && yield(key, value) {
			key, value = next()
		}
	}
}
