package trigger

import (
	"context"
	"os"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/notify"
)

// A panic on one record would hold up its whole shard.
func FuzzAnyStreamEventGetsAnErrorOrJSON(f *testing.F) {
	sample, err := os.ReadFile("../../../events/dispatch.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	read := handle("the table's stream", func(_ context.Context, event streamEvent) (due []int64) {
		for _, record := range event.Records {
			if write, err := notify.ReadImage(record.Change.NewImage); err == nil && write.Record != nil {
				due = append(due, write.Record.Due().UnixMilli(), write.Record.CreatedAt().UnixMilli())
			}
		}
		return due
	})
	f.Fuzz(func(t *testing.T, event []byte) {
		if reply, err := read(t.Context(), event); err == nil && reply[0] != '[' {
			t.Errorf("the reply is %s", reply)
		}
	})
}
