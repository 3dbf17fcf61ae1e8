package page_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/memory"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

func cursorAt(partition, sort, indexSort string, mark int) page.Cursor {
	return page.Cursor{After: &store.Position{Key: store.Key{Partition: partition, Sort: sort}, IndexSort: indexSort}, Mark: mark}
}

// wantHarmless holds a cursor to being refused as one, or to making a query that
// DynamoDB takes and that stays in its own partition.
func wantHarmless(t *testing.T, cursor string) {
	t.Helper()
	table := memory.Of(store.Item{"pk": "mine", "sk": "k#1", "l1": "k#1"}, store.Item{"pk": "theirs", "sk": "k#1", "l1": "k#1"})
	for _, index := range []store.Index{store.Table, store.Local1, store.Global1} {
		query := store.Query{Index: index, Partition: "mine"}
		query.From, query.To = store.Prefix("k#")
		query, mark, err := page.Request{Limit: 1, Cursor: cursor}.Resume(query)
		if errors.Is(err, page.ErrCursor) {
			continue
		}
		found, queryErr := table.Query(t.Context(), query)
		if err := errors.Join(err, queryErr); err != nil || mark < 0 || len(found.Items) > 0 && found.Items[0].Key().Partition != "mine" {
			t.Fatalf("on index %q the cursor gives mark %d and %v: %v", index, mark, found.Items, err)
		}
	}
}

func FuzzCursorText(f *testing.F) {
	for _, seed := range []string{"", "MA", "LTE", "!", *cursorAt("mine", "k#0", "k#0", 0).Text()} {
		f.Add(seed)
	}
	f.Fuzz(wantHarmless)
}

func FuzzCursorParts(f *testing.F) {
	f.Add("mine", "k#0", "k#0", 3)
	f.Add("theirs", "k#0", "k#0", 0)
	f.Add("mine", "z", "k#0", -1)
	f.Add("mine", strings.Repeat("k", 1025), "k#\xff", 0)
	f.Fuzz(func(t *testing.T, partition, sort, indexSort string, mark int) {
		cursor := cursorAt(partition, sort, indexSort, mark)
		wantHarmless(t, *cursor.Text())

		all := partition + " " + sort + " " + indexSort
		if partition == "" || sort == "" || indexSort == "" || mark < 0 || len(all) > 900 || !utf8.ValidString(all) || strings.Contains(all, "\n") {
			return // no list gives out such a cursor
		}
		parsed, err := page.Request{Cursor: *cursor.Text()}.Parse()
		if diff := cmp.Diff(cursor, parsed); err != nil || diff != "" {
			t.Fatalf("it does not come back: %v\n%s", err, diff)
		}
	})
}
