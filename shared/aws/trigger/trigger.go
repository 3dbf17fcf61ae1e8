// Package trigger turns the events of the table's stream, of the queues and of
// the WebSocket API into calls, as lambdahttp does for requests.
package trigger

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Handler is a lambda.Handler.
type Handler func(ctx context.Context, event []byte) ([]byte, error)

// Invoke answers one event.
func (h Handler) Invoke(ctx context.Context, event []byte) ([]byte, error) { return h(ctx, event) }

func handle[Event, Reply any](source string, answer func(context.Context, Event) Reply) Handler {
	return func(ctx context.Context, payload []byte) ([]byte, error) {
		var event Event
		if err := json.Unmarshal(payload, &event); err != nil {
			return nil, fmt.Errorf("not an event of %s: %w", source, jsonval.Explain(err))
		}
		return jsonval.Of(answer(ctx, event)), nil
	}
}
