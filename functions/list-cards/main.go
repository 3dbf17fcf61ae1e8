// The list-cards function serves a user's cards.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/viewapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
)

func main() {
	s := onaws.Service(onaws.Users)
	lambdahttp.Start(s.Handler("list-cards", viewapi.ListCards(s.Views)...))
}
