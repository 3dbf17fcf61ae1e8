package agent

import (
	"encoding/json"
	"testing"
)

func TestTheModelGetsWhatIsPickedUpToTheCap(t *testing.T) {
	const start = `{"state":"done","message":"Done.`
	for _, c := range []struct {
		reply    string
		maxBytes int
		want     string
	}{
		{`"result":{"a":1.50}`, 10, `","result":{"a":1.50}}`},
		{`"result":{"a":1.50}`, -1, `","result":{"a":1.50}}`},
		{`"result":{"a":1.50}`, 4, ` The result is too long, so this is only the first 4 of its 10 bytes.","result":"{\"a\""}`},
		{`"result":"éé"`, 3, ` The result is too long, so this is only the first 2 of its 4 bytes.","result":"é"}`},
		{`"result":{"a":1,"b":2},"picked_result":{"a":1},"reply_headers":{"Link":"x"}`, 7, `","result":{"a":1},"reply_headers":{"Link":"x"}}`},
	} {
		var invocation Invocation
		if err := json.Unmarshal([]byte(`{"state":"done","message":"Done.",`+c.reply+`}`), &invocation); err != nil {
			t.Fatal(err)
		}
		if got := outcomeOf(&invocation, "", c.maxBytes).Text; got != start+c.want {
			t.Errorf("%s within %d: got %s", c.reply, c.maxBytes, got)
		}
	}
}
