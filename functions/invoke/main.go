// The invoke function takes an agent's proposal, and runs it or raises a card.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := startup.Service(startup.Signing)
	lambdahttp.Start(s.Handler("invoke", gateapi.Invoke(calling.Gate(s))...))
}
