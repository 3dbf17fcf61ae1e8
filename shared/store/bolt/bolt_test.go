package bolt_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
	"github.com/tapgate-dev/tapgate/shared/store/storetest"
)

const data store.Text = "data"

func newPath(tb testing.TB) string { return filepath.Join(tb.TempDir(), "table") }

func open(tb testing.TB, path string) *bolt.Store {
	tb.Helper()
	s, err := bolt.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return s
}

func key(sort any) store.Key { return store.Key{Partition: "p", Sort: fmt.Sprint(sort)} }

// fill writes the items side by side, so that they share commits.
func fill(tb testing.TB, s *bolt.Store, items int, change func(i int) store.Change) {
	var next atomic.Int64
	var writers sync.WaitGroup
	for range 200 {
		writers.Go(func() {
			for i := int(next.Add(1)); i <= items; i = int(next.Add(1)) {
				if _, err := s.Apply(tb.Context(), key(i), store.Move{Set: change(i)}); err != nil {
					tb.Error(err)
				}
			}
		})
	}
	writers.Wait()
}

func count(tb testing.TB, s *bolt.Store, index store.Index) int {
	tb.Helper()
	n := 0
	if err := store.Each(tb.Context(), s, store.Query{Index: index, Partition: "p"}, func(store.Item) error { n++; return nil }); err != nil {
		tb.Fatal(err)
	}
	return n
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Scanner { return open(t, newPath(t)) })
}

// Dynalite lacks these rules of DynamoDB's, so the shared suite cannot hold them.
func TestRefusesWhatOnlyTheRealDynamoDBWould(t *testing.T) {
	s := open(t, newPath(t))
	for name, move := range map[string]store.Move{
		"a long, wide key":     {Set: store.Change{store.Local1Key.To(strings.Repeat("é", store.MaxSortBytes/2+1))}},
		"an empty index key":   {Set: store.Change{{Name: string(store.Local2Key), Op: store.Set, Value: ""}}},
		"400 KB of wide text":  {Set: store.Change{data.To(strings.Repeat("é", store.MaxItemBytes/2))}},
		"more than 100 values": {If: store.Guard{data.Is(make([]string, 101)...)}},
	} {
		if _, err := s.Apply(t.Context(), key("a"), move); !errors.Is(err, store.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALocalIndexFetchesFourKilobytesAnItem(t *testing.T) {
	s := open(t, newPath(t))
	fill(t, s, 300, func(int) store.Change { return store.Change{store.Local1Key.To("x")} })
	page, err := s.Query(t.Context(), store.Query{Index: store.Local1, Partition: "p"})
	if err != nil || page.Next == nil || len(page.Items) < 250 || len(page.Items) > 256 {
		t.Errorf("got %d items, next %v, error %v", len(page.Items), page.Next, err)
	}
}

func TestDeleteExpiredTakesOnlyWhatIsDue(t *testing.T) {
	s := open(t, newPath(t))
	fill(t, s, 700, func(i int) store.Change {
		return store.Change{store.DeleteAtSeconds.To(int64(i)), store.Local1Key.To("x")}
	})
	fill(t, s, 2, func(i int) store.Change { return store.Change{store.DeleteAtSeconds.To(int64(i-1) * 5000)} })
	for _, want := range []int{598, 0} {
		if got, err := s.DeleteExpired(t.Context(), time.Unix(601, 0)); err != nil || got != want {
			t.Errorf("deleted %d (%v), want %d", got, err, want)
		}
	}
	for _, kept := range []int{1, 2, 601} {
		if _, err := s.Get(t.Context(), key(kept)); err != nil {
			t.Errorf("item %d: %v", kept, err)
		}
	}
	if items, entries := count(t, s, store.Table), count(t, s, store.Local1); items != 102 || entries != 102 {
		t.Errorf("%d items and %d index entries remain, want 102", items, entries)
	}
}

func TestAClosedStoreRefusesWork(t *testing.T) {
	s := open(t, newPath(t))
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Apply(t.Context(), key("a"), store.Move{}); err == nil {
		t.Error("wrote to a closed store")
	}
}

// The bytes are spelled out because every later release must read them.
func TestReadsTheFirstLayoutAndRefusesALaterOne(t *testing.T) {
	path := newPath(t)
	put := func(bucket, key, value string) {
		db, err := bbolt.Open(path, 0o600, nil)
		if err != nil {
			t.Fatal(err)
		}
		err = db.Update(func(tx *bbolt.Tx) error { return tx.Bucket([]byte(bucket)).Put([]byte(key), []byte(value)) })
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
	}
	open(t, path).Close()
	put("items", "p\x00\x01a\x00\x01", `{"pk":"p","sk":"a","l1":"x","n":9007199254740993,"list":["y"]}`)
	put("local1", "p\x00\x01x\x00\x01p\x00\x01a\x00\x01", "p\x00\x01a\x00\x01")
	s := open(t, path)
	page, err := s.Query(t.Context(), store.Query{Index: store.Local1, Partition: "p"})
	if got, want := fmt.Sprint(page.Items), "[map[l1:x list:[y] n:9007199254740993 pk:p sk:a]]"; err != nil || got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	s.Close()

	put("meta", "layout", "2")
	if _, err := bolt.Open(path); err == nil || !strings.Contains(err.Error(), "later release") {
		t.Errorf("got %v", err)
	}
}

func record(i int) store.Change {
	return store.Change{data.To(strings.Repeat("x", 700)), store.Local2Key.To(fmt.Sprintf("h#%09d", i)), store.DeleteAtSeconds.To(int64(i))}
}

func BenchmarkApplyAlone(b *testing.B) {
	s := open(b, newPath(b))
	for i := 0; b.Loop(); i++ {
		if _, err := s.Apply(b.Context(), key(i), store.Move{Set: record(i)}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkApplyAmong200Writers(b *testing.B) { fill(b, open(b, newPath(b)), b.N, record) }

func BenchmarkTenOpenCardsAmong(b *testing.B) {
	for _, items := range []int{100, 100_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			s := open(b, newPath(b))
			fill(b, s, items, record)
			fill(b, s, 10, func(int) store.Change { return store.Change{store.Local1Key.To("c#")} })
			for b.Loop() {
				if n := count(b, s, store.Local1); n != 10 {
					b.Fatalf("found %d", n)
				}
			}
		})
	}
}

// The items have 30 attributes, to be about as wide as an invocation's.
func BenchmarkScan1000Items(b *testing.B) {
	s := open(b, newPath(b))
	fill(b, s, 1000, func(i int) (change store.Change) {
		for n := range 10 {
			change = append(change, store.Text(fmt.Sprint("a", n)).To("waiting"), store.Text(fmt.Sprint("b", n)).To(`{"a":"b"}`),
				store.Number(fmt.Sprint("n", n)).To(int64(i)<<30))
		}
		return change
	})
	for b.Loop() {
		if err := s.Scan(b.Context(), func(store.Item) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
