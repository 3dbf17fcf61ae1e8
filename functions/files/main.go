// The files function takes uploads, saves files and keeps consents.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/filesapi"
	"github.com/tapgate-dev/tapgate/shared/aws/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/aws/startup"
)

func main() {
	s := startup.Service()
	lambdahttp.Start(s.Handler("files", filesapi.Routes(s.Files)...))
}
