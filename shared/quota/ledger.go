package quota

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	entries  store.List   = "entries"
	length   store.Number = "len" // of entries
	revision store.Number = "rev"

	// maxEntries keeps the item within DynamoDB's limit.
	maxEntries = 2 * manifest.MaxBudgetCalls
	// pruneAfter is how many entries that no longer count are worth a write to remove.
	pruneAfter = 16
)

// ledger is one user's budget for one action. Each run appends an entry in one write, which
// returns all the entries in the order in which they landed. Every racer reads that list by
// the same rule, so they agree on who is within the budget, and none has to try again.
type ledger struct {
	table  store.Store
	key    store.Key
	budget *manifest.Budget
}

// entry is a run that asked to be counted. Its JSON is stored.
type entry struct {
	Run     string            `json:"i"`
	AtMS    int64             `json:"t"`
	Amounts map[string]string `json:"a,omitempty"`

	stored string
}

func (l ledger) charge(ctx context.Context, id invocation.ID, amounts map[string]string, now time.Time) (within bool, err error) {
	const runDigits = 12 // 72 bits tell a few hundred runs apart
	own, window := entry{Run: store.Digest(string(id))[:runDigits], AtMS: now.UnixMilli(), Amounts: amounts}, l.window()
	item, err := l.table.Apply(ctx, l.key, store.Move{
		If: store.Guard{length.IsNot(maxEntries)},
		Set: store.Change{
			store.FormatVersion.To(1), entries.Append(string(jsonval.Of(own))), length.Add(1), revision.Add(1),
			store.DeleteAtSeconds.To(now.Add(window + day).Unix()),
		},
	})
	if errors.Is(err, store.ErrGuard) { // full of a flood's refusals: this run asks, and makes room
		item, err = l.table.Get(ctx, l.key)
	}
	if err != nil {
		return false, fmt.Errorf("charging a budget: %w", err)
	}
	counted, err := l.replay(entries.Of(item))
	if err != nil {
		return false, err
	}
	if len(entries.Of(item))-len(counted) >= pruneAfter {
		l.prune(ctx, item, counted)
	}
	return slices.ContainsFunc(counted, func(e entry) bool { return e.Run == own.Run }), nil
}

func (l ledger) window() time.Duration { return time.Duration(l.budget.Seconds) * time.Second }

// replay admits each entry in turn if it fits beside those admitted in the window before
// it, and returns those that are still in the window of the last.
func (l ledger) replay(stored []string) (counted []entry, err error) {
	room, runs := map[string]*big.Rat{}, map[string]bool{}
	for name, most := range l.budget.Sum {
		room[name] = manifest.Amount(string(most))
	}
	for _, written := range stored {
		next := entry{stored: written}
		if err := json.Unmarshal([]byte(written), &next); err != nil {
			return nil, fmt.Errorf("decoding a budget's entry: %w", err)
		}
		for ; len(counted) > 0 && counted[0].AtMS <= next.AtMS-l.window().Milliseconds(); counted = counted[1:] {
			delete(runs, counted[0].Run)
			for name, amount := range counted[0].Amounts {
				room[name].Add(room[name], manifest.Amount(amount))
			}
		}
		fits := !runs[next.Run] && len(counted) < cmp.Or(l.budget.Calls, manifest.MaxBudgetCalls)
		for name, amount := range next.Amounts {
			fits = fits && manifest.Amount(amount).Cmp(room[name]) <= 0
		}
		if !fits {
			continue
		}
		counted, runs[next.Run] = append(counted, next), true
		for name, amount := range next.Amounts {
			room[name].Sub(room[name], manifest.Amount(amount))
		}
	}
	return counted, nil
}

// prune keeps only the entries that count. If another has landed meanwhile, that one's writer prunes.
func (l ledger) prune(ctx context.Context, item store.Item, counted []entry) {
	kept := make([]string, len(counted))
	for i, e := range counted {
		kept[i] = e.stored
	}
	_, err := l.table.Apply(ctx, l.key, store.Move{
		If:  store.Guard{revision.Is(revision.Of(item))},
		Set: store.Change{entries.To(kept...), length.To(int64(len(kept))), revision.Add(1)},
	})
	if err != nil && !errors.Is(err, store.ErrGuard) {
		logline.Fault(ctx, fmt.Errorf("pruning a budget: %w", err))
	}
}
