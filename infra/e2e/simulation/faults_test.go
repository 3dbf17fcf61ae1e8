package simulation

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/mimic"
)

// fault is what goes wrong with one call. To anything but a write, each is an error.
type fault string

const (
	noFault     fault = ""
	errorBefore fault = "error before"
	replyLost   fault = "reply lost"
	resent      fault = "resent"    // it lands, its reply is lost, and the SDK sends it again
	delayed     fault = "delayed"   // the caller gives up, and it lands much later
	overtaken   fault = "overtaken" // the SDK's second try arrives first, and the first much later
)

var faults = []fault{errorBefore, replyLost, resent, delayed, overtaken}

// meet stops at a call to the table or the file store.
func (w *world) meet(call string) fault {
	f, p := w.stopAt(call), w.current
	if p.cutOff && f != delayed && f != replyLost {
		f = errorBefore
	}
	if f != noFault && !p.dead {
		p.failures++
		w.reached[string(f)] = true
		w.log("%s: %s: %s", p.name, call, f)
	}
	return f
}

// answered makes a call that has no fault but an error. Others take turns
// before it, and again before its reply arrives.
func answered[T any](w *world, call string, do func(context.Context) (T, error)) (value T, err error) {
	if w.meet(call) != noFault {
		return value, errOutage
	}
	value, err = do(context.Background()) // the caller's deadlines keep real time
	w.stopAt("reply")
	return value, err
}

type faultyTable struct{ *world }

func (t faultyTable) Get(_ context.Context, key store.Key) (store.Item, error) {
	return answered(t.world, "read", func(ctx context.Context) (store.Item, error) { return t.table.Get(ctx, key) })
}

func (t faultyTable) Query(_ context.Context, query store.Query) (store.Page, error) {
	return answered(t.world, "query", func(ctx context.Context) (store.Page, error) { return t.table.Query(ctx, query) })
}

func (t faultyTable) Delete(_ context.Context, key store.Key, guard store.Guard) error {
	_, err := answered(t.world, "delete", func(ctx context.Context) (any, error) { return nil, t.table.Delete(ctx, key, guard) })
	return err
}

func (t faultyTable) Apply(_ context.Context, key store.Key, move store.Move) (item store.Item, err error) {
	sent := &sentMove{Move: move, key: key, by: t.current, clock: t.clock()}
	f := t.meet("write " + move.Name)
	if f == delayed || f == overtaken {
		t.late = append(t.late, lateWrite{sent, t.stateAt(key), t.ticks})
	}
	if f == errorBefore || f == delayed {
		return nil, errOutage
	}
	item, err = t.land(sent)
	t.stopAt("reply")
	switch {
	case f == replyLost || sent.by.dead:
		return nil, errOutage
	case f == resent:
		return t.land(sent)
	}
	return item, err
}

// sentMove is a write on its way to the table.
type sentMove struct {
	store.Move
	key   store.Key
	by    *process
	clock time.Time // the sender's, as it sent it
}

type lateWrite struct {
	*sentMove
	meantFor string // the state that it was sent to
	at       int
}

func (w *world) landLate(i int) {
	write := w.late[i]
	w.late = slices.Delete(w.late, i, i+1)
	w.log("a late write of %s arrives", write.by.name)
	if _, err := w.land(write.sentMove); err == nil {
		w.reached["late write lands"] = true
	}
}

// clause names one clause of one move's guard.
type clause struct {
	move  string
	index int
}

func (w *world) land(move *sentMove) (store.Item, error) {
	ctx, applied := context.Background(), move.Move
	if move.Name != "" && move.Name == w.without.move && w.without.index < len(move.If) {
		applied.If = slices.Delete(slices.Clone(move.If), w.without.index, w.without.index+1)
	}
	item, err := w.table.Apply(ctx, move.key, applied)
	s := w.subjectAt(move.key)
	switch {
	case s == nil:
	case err == nil:
		w.wrote(s, move, item)
	case errors.Is(err, store.ErrGuard):
		w.log("%s: %s fails its guard", move.by.name, move.Name)
		item, _ := w.table.Get(ctx, move.key)
		s.noteRefusal(move, slices.DeleteFunc(indexes(move.If), func(i int) bool { return mimic.Permit(move.key, item, move.If[i:i+1]) == nil }))
	default:
		panic(err)
	}
	return item, err
}

func indexes(guard store.Guard) (all []int) {
	for i := range guard {
		all = append(all, i)
	}
	return all
}

// blobs is a file store in which a presigned URL is the key itself.
type blobs map[string][]byte

func (b blobs) Put(_ context.Context, key string, body io.Reader, _ int64) (err error) {
	if _, taken := b[key]; !taken {
		b[key], err = io.ReadAll(body)
	}
	return err
}

func (b blobs) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	_, err := b.Size(ctx, key)
	return io.NopCloser(bytes.NewReader(b[key])), err
}

func (b blobs) Size(_ context.Context, key string) (int64, error) {
	if content, ok := b[key]; ok {
		return int64(len(content)), nil
	}
	return 0, blob.ErrNotFound
}

func (blobs) Copy(context.Context, string, string) error { return errors.ErrUnsupported }

func (b blobs) DeletePrefix(_ context.Context, prefix string) error {
	maps.DeleteFunc(b, func(key string, _ []byte) bool { return strings.HasPrefix(key, prefix) })
	return nil
}

func (blobs) UploadRequest(_ context.Context, key string, _ int64, _ time.Duration) (blob.Upload, error) {
	return blob.Upload{URL: key}, nil
}

func (blobs) DownloadURL(_ context.Context, key, _, _ string, _ time.Duration) (string, error) {
	return key, nil
}

type faultyBlobs struct {
	blobs
	world *world
}

func (b faultyBlobs) Put(_ context.Context, key string, body io.Reader, size int64) error {
	_, err := answered(b.world, "put a blob", func(ctx context.Context) (any, error) { return nil, b.blobs.Put(ctx, key, body, size) })
	return err
}

func (b faultyBlobs) Open(_ context.Context, key string) (io.ReadCloser, error) {
	return answered(b.world, "open a blob", func(ctx context.Context) (io.ReadCloser, error) { return b.blobs.Open(ctx, key) })
}
