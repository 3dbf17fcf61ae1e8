package trigger

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/notify"
)

// Redeliverer has a message that failed come again after a wait.
type Redeliverer interface {
	Redeliver(ctx context.Context, queueARN, receipt string, wait time.Duration) error
}

// Queues feeds SQS to the worker. A batch's jobs run side by side, so that none
// waits for a slow one.
func Queues(do func(context.Context, notify.Job) error, queues Redeliverer, log *logline.Log) Handler {
	succeeds := func(ctx context.Context, m events.SQSMessage) bool {
		var job notify.Job
		if json.Unmarshal([]byte(m.Body), &job) != nil {
			job = notify.Job{} // which the worker refuses
		}
		if do(ctx, job) == nil {
			return true
		}
		receives, _ := strconv.Atoi(m.Attributes["ApproximateReceiveCount"])
		if err := queues.Redeliver(ctx, m.EventSourceARN, m.ReceiptHandle, notify.RedeliverAfter(receives)); err != nil {
			log.Fault("worker", fmt.Errorf("asking for a message again: %w", err))
		}
		return false
	}
	return handle("SQS", func(ctx context.Context, event events.SQSEvent) (reply events.SQSEventResponse) {
		done := make([]bool, len(event.Records))
		var all sync.WaitGroup
		for i, m := range event.Records {
			all.Go(func() { done[i] = succeeds(ctx, m) })
		}
		all.Wait()
		for i, m := range event.Records {
			if !done[i] {
				reply.BatchItemFailures = append(reply.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: m.MessageId})
			}
		}
		return reply
	})
}
