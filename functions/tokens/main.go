// The tokens function issues panel tokens and socket tickets.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/tokensapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
)

func main() {
	s := startup.Service()
	lambdahttp.Start(s.Handler("tokens", tokensapi.Routes(s.Auth, s.Registry, socket.New(s.Store, s.Settings.SocketURL))...))
}
