// The mcp function serves the catalogue to agents that speak MCP.
package main

import (
	"github.com/tapgate-dev/tapgate/shared/api/mcpapi"
	"github.com/tapgate-dev/tapgate/shared/lambdahttp"
	"github.com/tapgate-dev/tapgate/shared/onaws"
	"github.com/tapgate-dev/tapgate/shared/service/calling"
)

func main() {
	s := onaws.Service(onaws.Signing)
	lambdahttp.Start(s.Handler("mcp", mcpapi.Routes(calling.Gate(s), s.Views, s.Registry)...))
}
