// The read function serves the catalogue, invocations and history.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/viewapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
)

func main() {
	s := startup.Service()
	lambdahttp.Start(s.Handler("read", viewapi.Read(s.Views)...))
}
