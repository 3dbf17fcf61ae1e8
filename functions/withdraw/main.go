// The withdraw function takes back an agent's proposal.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/service/gating"
)

func main() {
	s := startup.Service()
	lambdahttp.Start(s.Handler("withdraw", gateapi.Withdraw(gating.Gate(s))...))
}
