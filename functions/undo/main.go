// The undo function runs an action's inverse, once.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := onaws.Service(onaws.Users, onaws.Signing)
	lambdahttp.Start(s.Handler("undo", gateapi.Undo(calling.Gate(s))...))
}
