// The run function hands a client action to the user's SDK, and takes its report.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/gating"
)

func main() {
	s := onaws.Service()
	lambdahttp.Start(s.Handler("run", gateapi.Run(gating.Gate(s))...))
}
