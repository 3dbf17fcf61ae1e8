// The dispatch function turns the table's stream into socket pushes and queued work.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tapgate-dev/tapgate/shared/notify/awsgateway"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
	"github.com/tapgate-dev/tapgate/shared/notify/sqsqueue"
	"github.com/tapgate-dev/tapgate/shared/notify/trigger"
	"github.com/tapgate-dev/tapgate/shared/onaws"
)

func main() {
	s, config := onaws.Service(), onaws.Config()
	url := s.Settings.SocketURL
	sockets := socket.Teller{Sockets: socket.New(s.Store, url), Gateway: awsgateway.New(config, url)}
	lambda.Start(trigger.Stream(s.Dispatcher(sqsqueue.New(config, s.Settings, s.Now).Queues(), sockets), s.Log))
}
