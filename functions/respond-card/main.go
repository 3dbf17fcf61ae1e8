// The respond-card function takes the answer to a card, and runs what was approved.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/gateapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := onaws.Service(onaws.Users, onaws.Signing)
	lambdahttp.Start(s.Handler("respond-card", gateapi.RespondCard(calling.Gate(s))...))
}
