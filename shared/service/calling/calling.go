// Package calling gives a service a gate that reaches apps. It stands apart so that a function
// which calls no app links no MCP client.
package calling

import (
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
	"github.com/tapgate-dev/tapgate/shared/gate"
	"github.com/tapgate-dev/tapgate/shared/service"
	"github.com/tapgate-dev/tapgate/shared/service/gating"
)

// Config returns the configuration of a gate that reaches apps.
func Config(s *service.Service) gate.Config {
	config := gating.Config(s)
	config.HTTP = call.NewHTTP(s.Settings.Local)
	config.MCP = mcp.NewWithSessions(s.Settings.Local, &sessions.Store{Table: s.Store, Box: s.Box, Now: s.Now})
	return config
}

// Gate returns a gate that reaches apps.
func Gate(s *service.Service) *gate.Gate { return gate.New(Config(s)) }
