package background

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// Past this many images that wait, more are dropped and a sweep finds them.
const streamBacklog = 4096

// Stream is a store that passes on the items that go through it, and adds no
// read or wait of its own.
type Stream struct {
	store.Scanner
	images chan image
	sweeps chan struct{}
}

// image is an item that may have events.
type image struct {
	item  store.Item
	swept bool
}

// NewStream wraps a table.
func NewStream(table store.Scanner) *Stream {
	return &Stream{table, make(chan image, streamBacklog), make(chan struct{}, 1)}
}

// Apply implements store.Store.
func (s *Stream) Apply(ctx context.Context, key store.Key, move store.Move) (store.Item, error) {
	item, err := s.Scanner.Apply(ctx, key, move)
	s.publish(item)
	return item, err
}

// Get implements store.Store. A read can be the first sight of a write: another
// process's, or one whose reply was lost.
func (s *Stream) Get(ctx context.Context, key store.Key) (store.Item, error) {
	item, err := s.Scanner.Get(ctx, key)
	s.publish(item)
	return item, err
}

func (s *Stream) publish(item store.Item) {
	if !announces(item) {
		return
	}
	select {
	case s.images <- image{item: item}:
	default:
		s.askForSweep()
	}
}

func (s *Stream) askForSweep() {
	select {
	case s.sweeps <- struct{}{}:
	default:
	}
}

func announces(item store.Item) bool {
	_, saved := files.Saved(item)
	return saved || invocation.Is(item)
}
