// The dispatch function turns the table's stream into socket pushes and queued work.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tapgate-dev/tapgate/shared/aws/awsgateway"
	"github.com/tapgate-dev/tapgate/shared/aws/sqsqueue"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/aws/trigger"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
)

func main() {
	s, config := startup.Service(), startup.Config()
	url := s.Settings.SocketURL
	sockets := socket.Pusher{Sockets: socket.New(s.Store, url), Gateway: awsgateway.New(config, url)}
	lambda.Start(trigger.Stream(s.Dispatcher(sqsqueue.New(config, s.Settings, s.Now).Queues(), sockets), s.Log))
}
