package trigger

import (
	"context"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/notify"
)

// streamEvent keeps each image as JSON, so that one which cannot be decoded can be queued as it came.
type streamEvent struct {
	Records []struct {
		Change struct {
			SequenceNumber string
			NewImage       jsonval.Value // none for a deletion
		} `json:"dynamodb"`
	}
}

// Stream feeds the table's stream to the dispatcher.
func Stream(d *notify.Dispatcher, log *logline.Log) Handler {
	return handle("the table's stream", func(ctx context.Context, event streamEvent) (reply events.DynamoDBEventResponse) {
		ctx, end := log.Begin(ctx, "dispatch")
		defer end()
		logline.Note(ctx, "records", len(event.Records))
		var writes []notify.Write

		for _, record := range event.Records {
			write, err := notify.ReadImage(record.Change.NewImage)
			if err != nil { // failing it would hold up its shard
				logline.Fault(ctx, err)
				write = notify.Write{Unread: record.Change.NewImage}
			}
			writes = append(writes, write)
		}
		// Lambda sends the shard again from the record that is named.
		if done := d.Dispatch(ctx, writes); done < len(writes) {
			reply.BatchItemFailures = []events.DynamoDBBatchItemFailure{{ItemIdentifier: event.Records[done].Change.SequenceNumber}}
		}
		return reply
	})
}
