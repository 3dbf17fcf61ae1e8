// Package memory keeps a small table in memory, for tests that need many
// thousands of them. A query reads every item.
package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/mimic"
)

// Store is a store.Store and a store.Scanner. Make one with Of.
type Store struct {
	mu    sync.Mutex
	items map[store.Key]store.Item
}

// Of returns a table that holds the items.
func Of(items ...store.Item) *Store {
	s := &Store{items: map[store.Key]store.Item{}}
	for _, item := range items {
		s.Put(item)
	}
	return s
}

// Put stores an item as it is.
func (s *Store) Put(item store.Item) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items[item.Key()] = clone(item)
}

func clone(item store.Item) store.Item {
	item = maps.Clone(item)
	for name, value := range item {
		if list, ok := value.([]string); ok {
			item[name] = slices.Clone(list)
		}
	}
	return item
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := cmp.Or(ctx.Err(), mimic.CheckKey(key)); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if item, ok := s.items[key]; ok {
		return clone(item), nil
	}
	return nil, store.ErrNotFound
}

// Apply implements store.Store.
func (s *Store) Apply(ctx context.Context, key store.Key, move store.Move) (store.Item, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	after, err := mimic.Apply(key, s.items[key], move)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	s.items[key] = clone(after)
	return after, nil
}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, key store.Key, guard store.Guard) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmp.Or(ctx.Err(), mimic.Permit(key, s.items[key], guard)); err != nil {
		return err
	}
	delete(s.items, key)
	return nil
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, query store.Query) (store.Page, error) {
	partition, sort := query.Index.Keys()
	order := func(a, b *store.Position) int {
		ascending := cmp.Or(cmp.Compare(a.IndexSort, b.IndexSort), cmp.Compare(a.Key.Partition, b.Key.Partition), cmp.Compare(a.Key.Sort, b.Key.Sort))
		if query.Descending {
			return -ascending
		}
		return ascending
	}
	items := slices.DeleteFunc(s.all(), func(item store.Item) bool {
		at := sort.Of(item)
		return partition.Of(item) != query.Partition || at == "" || at < query.From || query.To != "" && at > query.To ||
			query.After != nil && order(query.Index.Position(item), &store.Position{Key: query.After.Key, IndexSort: query.AfterSort()}) <= 0
	})
	slices.SortFunc(items, func(a, b store.Item) int { return order(query.Index.Position(a), query.Index.Position(b)) })
	page, err := mimic.Page(query, func(yield func(store.Item, error) bool) {
		for _, item := range items {
			if !yield(clone(item), nil) {
				return
			}
		}
	})
	return page, cmp.Or(ctx.Err(), err)
}

// Scan implements store.Scanner.
func (s *Store) Scan(_ context.Context, visit func(store.Item) error) error {
	for _, item := range s.all() {
		if err := visit(clone(item)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) all() []store.Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.items))
}
