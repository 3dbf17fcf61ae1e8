// The undo function runs an action's inverse, once.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := startup.Service(startup.Users, startup.Signing)
	lambdahttp.Start(s.Handler("undo", gateapi.Undo(calling.Gate(s))...))
}
