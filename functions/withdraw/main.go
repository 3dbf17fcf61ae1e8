// The withdraw function takes back an agent's proposal.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/gating"
)

func main() {
	s := onaws.Service()
	lambdahttp.Start(s.Handler("withdraw", gateapi.Withdraw(gating.Gate(s))...))
}
