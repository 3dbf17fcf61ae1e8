package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// maxWebhookBytes is ample: an event holds ids, and no content.
const maxWebhookBytes = 64 << 10

// Event is a webhook from Tapgate. It may come twice, or out of order.
type Event struct {
	// ID is the same on every delivery of one event.
	ID string `json:"-"`
	// Type is card.opened, card.closed, invocation.finished, invocation.undone or file.saved.
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      EventData `json:"data"`
}

// EventData says what an event is about.
type EventData struct {
	User         string `json:"user"`
	InvocationID string `json:"invocation_id"`
	State        State  `json:"state"`
	Conversation string `json:"conversation"`
	Key          string `json:"idempotency_key"`
	// Deferred is set if the request that made the proposal had already returned, so
	// the agent has not heard this outcome and needs to be woken.
	Deferred bool   `json:"deferred"`
	App      string `json:"app"`
	Action   string `json:"action"`
	Project  string `json:"project"`
	// CardID comes with card.opened and card.closed.
	CardID string `json:"card_id"`
	// File comes with file.saved, and To is library or project.
	File *SavedFile `json:"file"`
	To   string     `json:"to"`
}

// SavedFile is a file that the user has kept.
type SavedFile struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int64  `json:"size"`
}

// VerifyWebhook returns a request's event, if it was signed with one of the
// secrets (whsec_…) within five minutes of now. An empty secret is skipped, so
// the old one's variable may be unset outside a rotation.
func VerifyWebhook(r *http.Request, secrets ...string) (*Event, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxWebhookBytes))
	if err == nil {
		err = verify(body, r.Header, secrets)
	}
	event := &Event{ID: r.Header.Get(standardwebhooks.HeaderWebhookID)}
	if err == nil {
		err = json.Unmarshal(body, event)
	}
	if err != nil {
		return nil, fmt.Errorf("tapgate: the webhook was refused: %w", err)
	}
	return event, nil
}

func verify(body []byte, header http.Header, secrets []string) error {
	var failures []error
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); secret == "" {
			continue
		}
		verifier, err := standardwebhooks.NewWebhook(secret)
		if err == nil {
			err = verifier.Verify(body, header)
		}
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	if len(failures) == 0 {
		return errors.New("no secret was given")
	}
	return errors.Join(failures...)
}
