// The connect function connects accounts, and moves on the calls that waited for them.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/connectapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/gate"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := startup.Service()
	config := calling.Config(s)
	lambdahttp.Start(s.Handler("connect", connectapi.Routes(config.Accounts, gate.New(config))...))
}
