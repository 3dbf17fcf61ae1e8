package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// maxInlineBytes keeps a record's few values well inside an item's 400 KB.
const maxInlineBytes = 16 << 10

// keep returns JSON as the record will hold it. A large value is written first,
// under a key made from its content: a move that then loses its race has
// overwritten nothing, and a record never names a blob that is not there. The
// date keeps a new record off an old blob that the bucket is about to delete.
func (e *entry) keep(ctx context.Context, text jsonval.Value) (invocation.Value, error) {
	if len(text) <= maxInlineBytes {
		return invocation.Value(text), nil
	}
	key := path.Join(e.valuesFolder(), store.Digest(e.gate.Now().UTC().Format(time.DateOnly), string(text)))
	e.wroteBlobs = true
	if err := e.gate.Blobs.Put(ctx, key, bytes.NewReader(text), int64(len(text))); err != nil {
		return "", fmt.Errorf("storing a large value: %w", err)
	}
	value := invocation.InBlob(key)
	e.remember(value, text)
	return value, nil
}

func (e *entry) valuesFolder() string {
	return path.Join(blob.Passing, string(e.ID.Owner()), "values", store.Digest(string(e.ID)))
}

// discardValues is for a record that has been deleted with its user. Their blobs may have
// been deleted before this request wrote its own, and nothing else would come back for those.
func (e *entry) discardValues(ctx context.Context) {
	if !e.wroteBlobs {
		return
	}
	if err := e.gate.Blobs.DeletePrefix(ctx, e.valuesFolder()+"/"); err != nil {
		logline.Fault(ctx, fmt.Errorf("discarding a deleted user's large values: %w", err))
	}
}

// keepSealed keeps a value that holds one of the app's secrets, or none for nil.
func (e *entry) keepSealed(ctx context.Context, text jsonval.Value) (invocation.Value, error) {
	if text == nil {
		return "", nil
	}
	sealed, err := e.gate.Box.Seal(ctx, e.sealPurpose(), string(text))
	if err != nil {
		return "", fmt.Errorf("sealing a value: %w", err)
	}
	return e.keep(ctx, jsonval.Of(sealed))
}

// loadForApp returns the sealed value if there is one, and otherwise the one that may be shown.
func (e *entry) loadForApp(ctx context.Context, shown, sealed invocation.Value) (jsonval.Value, error) {
	text, err := e.load(ctx, cmp.Or(sealed, shown))
	if err != nil || sealed == "" {
		return text, err
	}
	opened, err := e.gate.Box.Open(ctx, e.sealPurpose(), jsonval.String(text))
	if err != nil {
		return nil, fmt.Errorf("opening a sealed value: %w", err)
	}
	return jsonval.Value(opened), nil
}

func (e *entry) sealPurpose() string { return "invocation-value/" + string(e.ID) }

// load returns the JSON of one of the record's values, or nil for none.
func (e *entry) load(ctx context.Context, value invocation.Value) (jsonval.Value, error) {
	if value == "" {
		return nil, nil
	}
	key, large := value.Blob()
	if !large {
		return jsonval.Value(value), nil
	}
	if text, ok := e.values[value]; ok {
		return text, nil
	}
	text, err := blob.ReadAll(ctx, e.gate.Blobs, key)
	if err != nil {
		return nil, fmt.Errorf("reading a large value: %w", err)
	}
	e.remember(value, text)
	return text, nil
}

func (e *entry) remember(value invocation.Value, text jsonval.Value) {
	if e.values == nil {
		e.values = map[invocation.Value]jsonval.Value{}
	}
	e.values[value] = text
}

// decoded loads a value into its type, which stays zero if there is none.
func decoded[T any](ctx context.Context, e *entry, value invocation.Value) (T, error) {
	var out T
	text, err := e.load(ctx, value)
	if err == nil && text != nil {
		err = json.Unmarshal(text, &out)
	}
	return out, err
}

// gone reports whether a large value has been deleted ahead of its record, as
// happens when DynamoDB is late with a record past its retention.
func gone(err error) bool { return errors.Is(err, blob.ErrNotFound) }

func (e *entry) files(ctx context.Context) ([]file.Ref, error) {
	return decoded[[]file.Ref](ctx, e, e.Files)
}

// cards returns every card that has waited, each with its state.
func (e *entry) cards(ctx context.Context) ([]invocation.Card, error) {
	return e.cardsOnceClosed(ctx, invocation.Reply{State: e.Answer, Digest: e.AnswerDigest, Content: e.Content})
}

// cardsOnceClosed returns the cards as they will stand after a reply to the last.
func (e *entry) cardsOnceClosed(ctx context.Context, reply invocation.Reply) ([]invocation.Card, error) {
	cards, err := decoded[[]invocation.Card](ctx, e, e.Cards)
	if len(cards) > 0 {
		last := &cards[len(cards)-1]
		last.State, last.AnswerDigest = reply.State, reply.Digest
		if err == nil && reply.Content != "" {
			last.Content, err = e.load(ctx, reply.Content)
		}
	}
	return cards, err
}
