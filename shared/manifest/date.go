package manifest

import (
	"strconv"
	"time"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Epoch seconds are read from 1973 to 2286. A smaller number may be a date such as
// 20270305, and a larger one milliseconds.
const minEpochSeconds, maxEpochSeconds = 1e8, 1e10 - 1

// dateText writes an RFC 3339 time in its own zone, and epoch seconds in UTC, as
// "2027-03-05 14:30 UTC+01:00". That order reads the same in every language.
func dateText(value jsonval.Value) (text string, ok bool) {
	written := jsonval.Text(PlainNumbers(value))
	moment, err := time.Parse(time.RFC3339, written)
	if err != nil {
		seconds, err := strconv.ParseInt(written, 10, 64)
		if err != nil || seconds < minEpochSeconds || seconds > maxEpochSeconds {
			return "", false
		}
		moment = time.Unix(seconds, 0).UTC()
	}
	layout := "2006-01-02 15:04"
	if moment.Second() != 0 || moment.Nanosecond() != 0 {
		layout += ":05.999999999"
	}
	text = moment.Format(layout) + " UTC"
	if _, offset := moment.Zone(); offset != 0 {
		text += moment.Format("-07:00")
	}
	return text, true
}
