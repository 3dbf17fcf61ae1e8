package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.etcd.io/bbolt"

	"github.com/tapgate-dev/tapgate/shared/store"
)

// The file's layout. The items bucket maps an item's key to its JSON. Each index,
// and the order of expiry, has a bucket that maps an index key to an item's key.
const (
	layout       = "1"
	metaBucket   = "meta"
	layoutKey    = "layout"
	itemsBucket  = "items"
	expiryBucket = "expiry"
)

var indexes = [...]string{string(store.Local1), string(store.Local2), string(store.Global1), expiryBucket}

// prepare lays out a new file. It writes nothing to an old one, which
// therefore opens on a full disk.
func prepare(db *bbolt.DB) error {
	var found string
	err := db.View(func(tx *bbolt.Tx) error {
		if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
			found = string(meta.Get([]byte(layoutKey)))
		}
		return nil
	})
	if err != nil || found == layout {
		return err
	}
	if found != "" {
		return fmt.Errorf("a later release of Tapgate wrote it (layout %s)", found)
	}
	return db.Update(func(tx *bbolt.Tx) error {
		for _, name := range append(indexes[:], itemsBucket, metaBucket) {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return tx.Bucket([]byte(metaBucket)).Put([]byte(layoutKey), []byte(layout))
	})
}

// table is the file, seen from inside a transaction.
type table struct{ tx *bbolt.Tx }

func (t table) bucket(name string) *bbolt.Bucket { return t.tx.Bucket([]byte(name)) }

// get returns nil where there is no item.
func (t table) get(key []byte) (store.Item, error) {
	data := t.bucket(itemsBucket).Get(key)
	if data == nil {
		return nil, nil
	}
	return decode(data)
}

// attributeTypes makes numbers and lists decode as the types that a store.Item holds.
var attributeTypes = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
	switch decoder.PeekKind() {
	case '0':
		*value = int64(0)
	case '[':
		*value = []string(nil)
	}
	return errors.ErrUnsupported // tells the library to go on and decode into that type
}))

func decode(data []byte) (store.Item, error) {
	item := make(store.Item, 40) // room for an invocation's attributes
	if err := json.Unmarshal(data, &item, attributeTypes, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("reading a stored item: %w", err)
	}
	return item, nil
}

// replace writes an item and updates its entry in every index. before is nil for
// a new item, and after is nil for a deletion.
func (t table) replace(before, after store.Item) error {
	var key []byte
	switch {
	case after != nil:
		key = itemKey(after.Key())
		data, err := json.Marshal(after)
		if err != nil {
			return err
		}
		if err := t.bucket(itemsBucket).Put(key, data); err != nil {
			return err
		}
	case before != nil:
		key = itemKey(before.Key())
		if err := t.bucket(itemsBucket).Delete(key); err != nil {
			return err
		}
	}
	for _, index := range indexes {
		from, to := indexKey(index, before, key), indexKey(index, after, key)
		if bytes.Equal(from, to) {
			continue
		}
		if from != nil {
			if err := t.bucket(index).Delete(from); err != nil {
				return err
			}
		}
		if to != nil {
			if err := t.bucket(index).Put(to, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// indexKey returns nil for an item that the index leaves out.
func indexKey(index string, item store.Item, key []byte) []byte {
	if index == expiryBucket {
		if seconds := store.DeleteAtSeconds.Of(item); seconds > 0 {
			return append(expiryKey(seconds), key...)
		}
		return nil
	}
	partition, sort := store.Index(index).Keys()
	if partition.Of(item) == "" || sort.Of(item) == "" {
		return nil
	}
	return append(tuple(partition.Of(item), sort.Of(item)), key...)
}

func expiryKey(seconds int64) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(max(seconds, 0)))
}

func itemKey(key store.Key) []byte { return tuple(key.Partition, key.Sort) }

// tuple joins texts so that the bytes sort as the texts do, one after another.
// Each ends in 00 01, and a zero within one becomes 00 FF.
func tuple(parts ...string) []byte {
	var joined []byte
	for _, part := range parts {
		joined = append(append(joined, strings.ReplaceAll(part, "\x00", "\x00\xff")...), 0, 1)
	}
	return joined
}

// keyAfter returns a key just beyond all those that start with the tuple.
func keyAfter(tuple []byte) []byte { return append(slices.Clone(tuple[:len(tuple)-1]), 2) }
