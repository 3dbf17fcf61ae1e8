// The tokens function issues panel tokens and socket tickets.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/tokensapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/notify/socket"
	"github.com/tapgate-dev/tapgate/shared/onaws"
)

func main() {
	s := onaws.Service()
	lambdahttp.Start(s.Handler("tokens", tokensapi.Routes(s.Auth, s.Registry, socket.New(s.Store, s.Settings.SocketURL))...))
}
