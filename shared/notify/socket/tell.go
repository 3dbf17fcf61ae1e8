package socket

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// For this long after $connect, "gone" may only mean "not connected yet".
	handshake = 10 * time.Second
	// A stuck connection holds up a batch for one push, and a slow one for no
	// longer than tellTimeout.
	pushTimeout = time.Second
	tellTimeout = 3 * time.Second
)

// ErrGone means that the gateway has no such connection.
var ErrGone = errors.New("the connection is gone")

// Gateway holds the connections.
type Gateway interface {
	Push(ctx context.Context, connection string, text []byte) error
	HangUp(ctx context.Context, connection string) error
}

// Message says what to read again. It carries ids, and no content.
type Message struct {
	Type         string `json:"type"`
	CardID       string `json:"card_id,omitempty"`
	InvocationID string `json:"invocation_id"`
	// Panel is the store.AppIdentity of the app whose panel hears it too, if any does.
	Panel string `json:"-"`
}

// Teller pushes messages to those who listen.
type Teller struct {
	*Sockets
	Gateway Gateway
}

// Tell sends each of a user's connections the messages that it may hear, in order.
func (t Teller) Tell(ctx context.Context, owner store.Owner, messages []Message) error {
	items, err := t.list(ctx, owner)
	if err != nil {
		return err
	}
	errs := make([]error, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		if connection.Of(item) != "" {
			all.Go(func() { errs[i] = t.tell(ctx, item, messages) })
		}
	}
	all.Wait()
	return errors.Join(errs...)
}

// tell hangs up on a client that would miss a message, so that it connects and
// lists again.
func (t Teller) tell(ctx context.Context, item store.Item, messages []Message) error {
	id, panel, now := connection.Of(item), store.App.Of(item), t.Now()
	telling, stop := context.WithTimeout(ctx, tellTimeout)
	defer stop()
	for _, message := range messages {
		if panel != "" && panel != message.Panel {
			continue
		}
		if now.UnixMilli() >= tokenEndsAt.Of(item) {
			return t.hangUp(ctx, item)
		}
		pushing, cancel := context.WithTimeout(telling, pushTimeout)
		err := t.Gateway.Push(pushing, id, jsonval.Of(message))
		cancel()
		if errors.Is(err, ErrGone) {
			return t.gone(ctx, item)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("pushing to a socket: %w", err), t.hangUp(ctx, item))
		}
	}
	return nil
}

func (t Teller) hangUp(ctx context.Context, item store.Item) error {
	closing, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	err := t.Gateway.HangUp(closing, connection.Of(item))
	if errors.Is(err, ErrGone) {
		return t.gone(ctx, item)
	}
	if err != nil {
		return fmt.Errorf("closing a socket: %w", err)
	}
	return t.forget(ctx, item.Key(), connection.Of(item))
}

// gone keeps a connection that may still be opening. Its client lists once it is open.
func (t Teller) gone(ctx context.Context, item store.Item) error {
	if t.Now().Sub(time.UnixMilli(connectedAt.Of(item))) < handshake {
		return nil
	}
	return t.forget(ctx, item.Key(), connection.Of(item))
}
