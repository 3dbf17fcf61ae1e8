// The list-cards function serves a user's cards.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/viewapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
)

func main() {
	s := startup.Service(startup.Users)
	lambdahttp.Start(s.Handler("list-cards", viewapi.ListCards(s.Views)...))
}
