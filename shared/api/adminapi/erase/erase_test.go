package erase_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/api/adminapi/erase"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/blob/folder"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
)

// hurried runs out of time after so many deletes.
type hurried struct {
	store.Store
	left atomic.Int64
}

func (h *hurried) Delete(ctx context.Context, key store.Key, guard store.Guard) error {
	if h.left.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return h.Store.Delete(ctx, key, guard)
}

func TestALargeUserGoesOverSeveralCallsAndNobodyElseDoes(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	table, err := bolt.Open(filepath.Join(t.TempDir(), "table.db"))
	check(err)
	defer func() { _ = table.Close() }()
	blobs := folder.New(t.TempDir(), "", secret.Fixed("key"))
	leaver, other := store.OwnerOf("leaver"), store.OwnerOf("other")
	files := func(owner store.Owner) []string {
		return []string{"passing/" + string(owner) + "/a/b", "saved/" + string(owner) + "/c"}
	}
	for owner, items := range map[store.Owner]int{leaver: 450, other: 3} {
		for i := range items {
			_, err := table.Apply(ctx, owner.Key(fmt.Sprint("i#", i)), store.Move{Set: store.Change{store.FormatVersion.To(1)}})
			check(err)
		}
		for _, key := range files(owner) {
			check(blobs.Put(ctx, key, strings.NewReader("x"), 1))
		}
	}

	slow := &hurried{Store: table}
	slow.left.Store(250)
	if _, err := erase.User(ctx, slow, blobs, leaver); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("an unfinished deletion returned %v", err)
	}
	if deleted, err := erase.User(ctx, table, blobs, leaver); deleted < 200 || err != nil {
		t.Fatalf("the second call deleted %d, %v", deleted, err)
	}

	for owner, want := range map[store.Owner]int{leaver: 0, other: 3} {
		page, err := table.Query(ctx, store.Query{Partition: owner.Partition()})
		check(err)
		if len(page.Items) != want {
			t.Errorf("%d items left, want %d", len(page.Items), want)
		}
		for _, key := range files(owner) {
			if _, err := blobs.Size(ctx, key); errors.Is(err, blob.ErrNotFound) != (owner == leaver) {
				t.Errorf("%s: %v", key, err)
			}
		}
	}
}
