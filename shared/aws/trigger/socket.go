package trigger

import (
	"context"
	"net/http"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// socketReply refuses a connection with any status but 200. No client sees it
// on the other routes.
type socketReply struct {
	Status int `json:"statusCode"`
}

// Socket answers the WebSocket API's routes. Whatever a client sends is dropped:
// it serves only to keep the connection from going idle.
func Socket(sockets *socket.Sockets, log *logline.Log) Handler {
	return handle("the WebSocket API", func(ctx context.Context, event events.APIGatewayWebsocketProxyRequest) socketReply {
		route, id := event.RequestContext.RouteKey, event.RequestContext.ConnectionID
		reply := socketReply{http.StatusOK}
		if route == "$default" {
			return reply
		}
		ctx, end := log.Begin(ctx, "socket")
		defer end()
		var err error
		switch {
		case route == "$connect" && id != "":
			_, err = sockets.Connect(ctx, id, event.QueryStringParameters[socket.TicketParameter])
		case route == "$disconnect":
			err = sockets.Disconnect(ctx, id)
		default:
			err = problem.New(problem.InvalidRequest, "the event names no route and connection")
		}
		if refusal := problem.As(err); refusal != nil {
			reply.Status = refusal.Code.Status()
		} else if err != nil {
			logline.Fault(ctx, err)
			reply.Status = http.StatusServiceUnavailable
		}
		logline.Note(ctx, "route", route)
		logline.Note(ctx, "connection_id", id)
		logline.Note(ctx, "status", reply.Status)
		return reply
	})
}
