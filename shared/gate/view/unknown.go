package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

// ListUnknown lists every user's invocations whose run or undo is unknown, the latest to
// become so first. A change may take a moment to show.
func (v *Views) ListUnknown(ctx context.Context, viewer Viewer, request page.Request) (*Invocations, error) {
	cursor, err := request.Parse()
	if err != nil {
		return nil, err
	}
	var found store.Page
	for shard := range invocation.UnknownShards {
		latest, err := v.latestInShard(ctx, shard, cursor.After, request.Limit+1)
		if err != nil {
			return nil, fmt.Errorf("listing unknown outcomes: %w", err)
		}
		found.Items = append(found.Items, latest...)
		slices.SortFunc(found.Items, func(a, b store.Item) int { return latestFirst(store.Global1.Position(a), store.Global1.Position(b)) })
		if len(found.Items) > request.Limit {
			found.Items = found.Items[:request.Limit]
			found.Next = store.Global1.Position(found.Items[request.Limit-1])
		}
	}
	list := listing[*Invocation]{room: request.Limit}
	query := store.Query{Index: store.Global1, After: cursor.After}
	next, err := list.take(ctx, v, query, found, func(inv *records.Handle) ([]*Invocation, error) { return v.listed(ctx, inv, viewer) })
	return &Invocations{list.items, cursorText(next)}, err
}

func latestFirst(a, b *store.Position) int {
	return cmp.Or(cmp.Compare(b.IndexSort, a.IndexSort), cmp.Compare(a.Key.Partition, b.Key.Partition), cmp.Compare(a.Key.Sort, b.Key.Sort))
}

// latestInShard reads at least so many items that follow a position, if there are that
// many. It stops only between two times, since the index keeps no order within one.
func (v *Views) latestInShard(ctx context.Context, shard int, after *store.Position, atLeast int) (items []store.Item, err error) {
	query := invocation.InUnknownState(shard)
	if query.Limit = atLeast + 1; after != nil {
		query.To = after.IndexSort
	}
	enough := errors.New("enough")
	err = store.Each(ctx, v.Records.Table, query, func(item store.Item) error {
		if len(items) >= atLeast && store.Global1Sort.Of(item) != store.Global1Sort.Of(items[len(items)-1]) {
			return enough
		}
		if after == nil || latestFirst(after, store.Global1.Position(item)) < 0 {
			items = append(items, item)
		}
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return items, err
}
