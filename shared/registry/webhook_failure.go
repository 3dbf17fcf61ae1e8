package registry

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// noteFailureEvery bounds the writes that a receiver can cause, however many
// deliveries fail and however often it goes up and down. A delivery whose failure
// is not noted is retried, so a failure that lasts is noted in the end.
const noteFailureEvery = time.Minute

// WebhookFailure says how a receiver is failing. Reason is "" while it is not.
type WebhookFailure struct {
	Reason    string `json:"reason,omitempty"`
	SinceMS   int64  `json:"since,omitzero"`
	NotedAtMS int64  `json:"noted,omitzero"` // when a failure was last written, even one that has ended
}

// after returns what to store after a delivery, whose reason is "" if it succeeded.
func (f WebhookFailure) after(reason string, now time.Time) WebhookFailure {
	switch {
	case reason == "":
		return WebhookFailure{NotedAtMS: f.NotedAtMS}
	case reason == f.Reason || now.Sub(time.UnixMilli(f.NotedAtMS)) < noteFailureEvery:
		return f
	default:
		return WebhookFailure{reason, cmp.Or(f.SinceMS, now.UnixMilli()), now.UnixMilli()}
	}
}

// NoteDelivery records that a receiver has begun or ceased to fail. The reason is ""
// after a success. A delivery that changes nothing costs no read and no write.
func (r *Registry) NoteDelivery(ctx context.Context, to Webhook, reason string, now time.Time) error {
	if to.Failure.after(reason, now) == to.Failure {
		return nil
	}
	err := r.edit(ctx, rosterKey(), onRoster(func(current *roster) error {
		webhook := current.Webhooks[to.ID]
		if webhook.URL != to.URL { // moved or deleted meanwhile
			return errUnchanged
		}
		webhook.Failure = webhook.Failure.after(reason, now)
		current.Webhooks[to.ID] = webhook
		return nil
	}))
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}
