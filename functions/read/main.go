// The read function serves the catalogue, invocations and history.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/viewapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
)

func main() {
	s := onaws.Service()
	lambdahttp.Start(s.Handler("read", viewapi.Read(s.Views)...))
}
