package fakeaws

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func (c *Cloud) serveTable(w http.ResponseWriter, r *http.Request, operation string) {
	var in struct{ TableName string }
	_ = json.Unmarshal(peek(r), &in) // what does not parse names no resource, and is refused
	on := function.Resource("the table " + in.TableName)
	if in.TableName == c.table {
		on = function.Table
	}
	if c.permit(w, r, "dynamodb:"+operation, on) {
		c.dynamoDB.ServeHTTP(w, r)
	}
}

// newTableProxy makes the stream, which dynalite lacks, from the replies to
// writes: each holds the item as the write left it.
func (c *Cloud) newTableProxy(endpoint *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(endpoint)
			r.Out.Header.Set("Accept-Encoding", "identity")
		},
		ModifyResponse: func(reply *http.Response) error {
			if reply.StatusCode != http.StatusOK || !strings.HasSuffix(reply.Request.Header.Get("X-Amz-Target"), ".UpdateItem") {
				return nil
			}
			body, err := io.ReadAll(reply.Body)
			if err != nil {
				return err
			}
			_ = reply.Body.Close() // read to its end
			reply.Body = io.NopCloser(bytes.NewReader(body))
			return c.record(body)
		},
	}
}

type change = events.DynamoDBEventRecord

// record keeps a write that passes the stack's filter.
func (c *Cloud) record(reply []byte) error {
	var out struct {
		Attributes map[string]events.DynamoDBAttributeValue
	}
	if err := json.Unmarshal(reply, &out); err != nil {
		return err
	}
	if announced, ok := out.Attributes["news"]; !ok || announced.DataType() != events.DataTypeString {
		return nil
	}
	keys := map[string]events.DynamoDBAttributeValue{}
	for _, name := range []store.Text{store.PartitionKey, store.SortKey} {
		keys[string(name)] = out.Attributes[string(name)]
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	sequence := fmt.Sprintf("%021d", now.UnixNano())
	c.changes = append(c.changes, change{
		EventID: sequence, EventName: "MODIFY", EventSource: "aws:dynamodb", EventVersion: "1.1", AWSRegion: awsclient.LocalRegion,
		Change: events.DynamoDBStreamRecord{
			ApproximateCreationDateTime: events.SecondsEpochTime{Time: now},
			Keys:                        keys, NewImage: out.Attributes,
			SequenceNumber: sequence, SizeBytes: int64(len(reply)), StreamViewType: "NEW_IMAGE",
		},
	})
	return nil
}

// TakeChanges removes what the stream holds, as the event for dispatch.
func (c *Cloud) TakeChanges() events.DynamoDBEvent {
	c.mu.Lock()
	defer c.mu.Unlock()
	event := events.DynamoDBEvent{Records: c.changes}
	c.changes = nil
	return event
}
