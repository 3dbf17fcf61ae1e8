// The connect function connects accounts, and moves on the calls that waited for them.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/connectapi"
	"github.com/tapgate-dev/tapgate/shared/gate"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := onaws.Service()
	config := calling.Config(s)
	lambdahttp.Start(s.Handler("connect", connectapi.Routes(config.Accounts, gate.New(config))...))
}
