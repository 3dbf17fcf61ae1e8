package fakeaws

import (
	"crypto/md5"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/function"
)

// SQS's limits.
const (
	maxDelaySeconds = 900
	maxBatch        = 10
)

// Message is one that waits in a queue.
type Message struct {
	events.SQSMessage
	Delay time.Duration
}

type entry struct {
	ID           string `json:"Id"`
	MessageBody  string
	DelaySeconds int
}

// QueueARN is how an event names the queue.
func QueueARN(queue function.Resource) string {
	return "arn:aws:sqs:" + awsclient.LocalRegion + ":" + account + ":" + string(queue)
}

func (c *Cloud) queueURL(queue function.Resource) string {
	return c.url + "/" + account + "/" + string(queue)
}

func (c *Cloud) serveQueue(w http.ResponseWriter, r *http.Request, operation string) {
	var in struct {
		QueueURL string `json:"QueueUrl"`
		Entries  []entry
	}
	_ = json.Unmarshal(peek(r), &in) // what does not parse names no resource, and is refused
	queue := function.Resource(strings.TrimPrefix(in.QueueURL, c.queueURL("")))
	// Tapgate sends only batches, which need the permission of the single operation.
	operation = strings.TrimSuffix(operation, "Batch")
	if !c.permit(w, r, "sqs:"+operation, queue) {
		return
	}
	if operation != "SendMessage" {
		reply(w, http.StatusOK, struct{}{}) // whoever took a message decides when it comes again
		return
	}

	if err := check(in.Entries); err != nil {
		refuse(w, http.StatusBadRequest, "InvalidParameterValue", err.Error())
		return
	}
	reply(w, http.StatusOK, map[string]any{"Successful": c.send(queue, in.Entries), "Failed": []any{}})
}

func check(entries []entry) error {
	if len(entries) < 1 || len(entries) > maxBatch {
		return fmt.Errorf("a batch of %d", len(entries))
	}
	for _, e := range entries {
		if e.DelaySeconds < 0 || e.DelaySeconds > maxDelaySeconds {
			return fmt.Errorf("a delay of %d seconds", e.DelaySeconds)
		}
	}
	return nil
}

func (c *Cloud) send(queue function.Resource, entries []entry) (receipts []map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range entries {
		m := events.SQSMessage{
			MessageId: rand.Text(), ReceiptHandle: rand.Text(), Body: e.MessageBody,
			Md5OfBody:   fmt.Sprintf("%x", md5.Sum([]byte(e.MessageBody))),
			Attributes:  map[string]string{"ApproximateReceiveCount": "1", "SentTimestamp": fmt.Sprint(time.Now().UnixMilli())},
			EventSource: "aws:sqs", AWSRegion: awsclient.LocalRegion,
			EventSourceARN: QueueARN(queue),
		}
		c.queues[queue] = append(c.queues[queue], Message{m, time.Duration(e.DelaySeconds) * time.Second})
		receipts = append(receipts, map[string]string{"Id": e.ID, "MessageId": m.MessageId, "MD5OfMessageBody": m.Md5OfBody})
	}
	return receipts
}

// TakeMessages removes the queue's messages that were sent with at most the
// given delay. No time passes here.
func (c *Cloud) TakeMessages(queue function.Resource, delay time.Duration) (taken []Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var left []Message
	for _, m := range c.queues[queue] {
		if m.Delay <= delay {
			taken = append(taken, m)
		} else {
			left = append(left, m)
		}
	}
	c.queues[queue] = left
	return taken
}
