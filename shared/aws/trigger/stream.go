package trigger

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/notify"
)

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
	return handle("the table's stream", func(ctx context.Context, event streamEvent) (reply batchReply) {
		ctx, end := log.Begin(ctx, "dispatch")
		defer end()
		logline.Note(ctx, "records", len(event.Records))
		var writes []notify.Write
		var sequence []string
		for _, record := range event.Records {
			write, err := notify.ReadImage(record.Change.NewImage)
			if err != nil { // failing it would hold up its shard
				logline.Fault(ctx, err)
				write = notify.Write{Unread: record.Change.NewImage}
			}
			writes, sequence = append(writes, write), append(sequence, record.Change.SequenceNumber)
		}
		// Lambda sends the shard again from the record that is named.
		if done := d.Dispatch(ctx, writes); done < len(writes) {
			reply.Failures = []failure{{sequence[done]}}
		}
		return reply
	})
}
