// The worker function runs long actions, keeps deadlines and sends webhooks.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tapgate-dev/tapgate/shared/notify/sqsqueue"
	"github.com/tapgate-dev/tapgate/shared/notify/trigger"
	"github.com/tapgate-dev/tapgate/shared/notify/worker"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := onaws.Service()
	sqs := sqsqueue.New(onaws.Config(), s.Settings, s.Now)
	w := worker.New(worker.Config{Gate: calling.Gate(s), Dispatcher: s.Dispatcher(sqs.Queues(), nil), Log: s.Log, Local: s.Settings.Local})
	lambda.Start(trigger.Queues(w.Do, sqs, s.Log))
}
