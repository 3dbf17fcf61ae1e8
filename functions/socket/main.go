// The socket function admits WebSocket clients by their tickets.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/aws/trigger"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
)

func main() {
	s := startup.Service()
	lambda.Start(trigger.Socket(socket.New(s.Store, s.Settings.SocketURL), s.Log))
}
