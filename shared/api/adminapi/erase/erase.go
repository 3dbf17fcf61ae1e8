// Package erase deletes everything that Tapgate keeps about a user.
package erase

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	pageSize = 200
	// atOnce stays near the 1,000 write units a second that a partition allows.
	atOnce = 8
)

// User deletes the user's items and then their blobs, and returns how many
// items went. It keeps no state: after an error, or when ctx ends, calling it
// again goes on with what is left. In this order no item outlives its blobs.
func User(ctx context.Context, table store.Store, blobs blob.Store, owner store.Owner) (deleted int, err error) {
	for {
		// Always the first page, so that an item written meanwhile is met too.
		page, err := table.Query(ctx, store.Query{Partition: owner.Partition(), Limit: pageSize})
		if err != nil {
			return deleted, fmt.Errorf("listing a user's items: %w", err)
		}
		if len(page.Items) == 0 {
			break
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		for _, item := range page.Items {
			group.Go(func() error { return table.Delete(ctx, item.Key(), nil) })
		}
		if err := group.Wait(); err != nil {
			return deleted, fmt.Errorf("deleting a user's items: %w", err)
		}
		deleted += len(page.Items)
	}
	for _, area := range []string{blob.Expiring, blob.Saved} {
		if err := blobs.DeletePrefix(ctx, area+"/"+string(owner)+"/"); err != nil {
			return deleted, fmt.Errorf("deleting a user's files: %w", err)
		}
	}
	return deleted, nil
}
