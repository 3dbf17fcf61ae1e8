// The run function hands a client action to the user's SDK, and takes its report.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/service/gating"
)

func main() {
	s := startup.Service()
	lambdahttp.Start(s.Handler("run", gateapi.Run(gating.Gate(s))...))
}
