package invocation

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/tapgate-dev/tapgate/shared/store"
)

// Prefixes of the local indexes' keys. A time follows, in fixed width.
const (
	openPrefix    = "c#" // Local1, by the card's deadline
	readyPrefix   = "r#" // Local1, by when it became ready
	historyPrefix = "h#" // Local2, by when it was proposed
)

// UnknownShards spreads the unknown outcomes of an app's outage over partitions.
// One hot partition of a global index would throttle the finishing writes.
const UnknownShards = 16

func indexKey(prefix string, at time.Time) string {
	return fmt.Sprintf("%s%011s", prefix, strconv.FormatInt(at.UnixMicro(), 36))
}

func unknownPartition(shard int) string { return "unknown#" + strconv.Itoa(shard) }

func (id ID) unknownShard() int { return int(crc32.ChecksumIEEE([]byte(id)) % UnknownShards) }

func local(owner store.Owner, index store.Index, prefix string) store.Query {
	from, to := store.Prefix(prefix)
	return store.Query{Index: index, Partition: owner.Partition(), From: from, To: to}
}

// OpenCards finds the invocations whose card can still be answered, soonest to
// expire first. It reads no closed or overdue card, however many there are.
func OpenCards(owner store.Owner, now time.Time) store.Query {
	query := local(owner, store.Local1, openPrefix)
	query.From = indexKey(openPrefix, now.Truncate(time.Millisecond).Add(time.Millisecond))
	return query
}

// AllCards bounds every position that OpenCards has ever given out.
func AllCards(owner store.Owner) store.Query { return local(owner, store.Local1, openPrefix) }

// ReadyToRun finds the invocations that are ready, oldest first.
func ReadyToRun(owner store.Owner) store.Query { return local(owner, store.Local1, readyPrefix) }

// Latest finds a user's invocations, newest first.
func Latest(owner store.Owner) store.Query {
	query := local(owner, store.Local2, historyPrefix)
	query.Descending = true
	return query
}

// Between narrows Latest to what was proposed from since, and before until. Either may be zero.
func Between(latest store.Query, since, until time.Time) store.Query {
	if !since.IsZero() {
		latest.From = indexKey(historyPrefix, since)
	}
	if !until.IsZero() {
		latest.To = indexKey(historyPrefix, until.Add(-time.Microsecond))
	}
	return latest
}

// InUnknownState finds one shard of the invocations whose run or undo is unknown, the
// latest to become so first.
func InUnknownState(shard int) store.Query {
	return store.Query{Index: store.Global1, Partition: unknownPartition(shard), Descending: true}
}
