// Package gateapi is the routes of invocations and cards, by the function that serves them.
package gateapi

import (
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/block"
	"github.com/tapgate-dev/tapgate/shared/gate"
)

const (
	// argsBody leaves room for spacing and escapes. The arguments themselves are
	// measured without them.
	argsBody = 8 * gate.MaxArgsBytes
	// reportBody is nearly all that Lambda takes, so that a report whose result
	// is too large to keep still records its outcome.
	reportBody = 5 << 20
)

// Viewer returns who a request's reply is drawn for.
func Viewer(r *api.Request) gate.Viewer {
	declared := strings.Join(r.Header.Values("Tapgate-Blocks"), ",")
	return gate.Viewer{Caller: r.Caller, DrawsLine: block.Declared(declared, block.ActionDone)}
}

// withBody decodes the body for a handler.
func withBody[T any](handle func(*api.Request, T) (any, error)) func(*api.Request) (any, error) {
	return func(r *api.Request) (any, error) {
		var body T
		if err := r.Decode(&body); err != nil {
			return nil, err
		}
		return handle(r, body)
	}
}

// withSelection reads the parameters of a list for a handler.
func withSelection(handle func(*api.Request, gate.Selection) (any, error)) func(*api.Request) (any, error) {
	return func(r *api.Request) (any, error) {
		page, err := r.Page()
		if err != nil {
			return nil, err
		}
		query := r.URL.Query()
		return handle(r, gate.Selection{
			User: query.Get("user"), App: query.Get("app"), Conversation: query.Get("conversation"), State: query.Get("state"), Page: page,
		})
	}
}

// Invoke takes an agent's proposal.
func Invoke(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "POST /v1/invocations", Callers: auth.Agent, MaxBody: argsBody,
		Handle: withBody(func(r *api.Request, proposal gate.Proposal) (any, error) {
			proposal.Key = r.Header.Get("Idempotency-Key")
			return g.Invoke(r.Context(), Viewer(r), proposal)
		}),
	}}
}

// Undo takes a tap on Undo, and the SDK's report on an inverse.
func Undo(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "POST /v1/invocations/{id}/undo", Callers: auth.User, MaxBody: reportBody,
		Handle: withBody(func(r *api.Request, tap gate.Tap) (any, error) {
			return g.Undo(r.Context(), Viewer(r), r.PathValue("id"), tap)
		}),
	}}
}

// RespondCard takes the answer to a card.
func RespondCard(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "POST /v1/cards/{id}/respond", Callers: auth.User | auth.Panel, MaxBody: argsBody,
		Handle: withBody(func(r *api.Request, response gate.Response) (any, error) {
			return g.Respond(r.Context(), Viewer(r), r.PathValue("id"), response)
		}),
	}}
}

// ListCards serves a user's cards.
func ListCards(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "GET /v1/cards", Callers: auth.User | auth.Panel,
		Handle: withSelection(func(r *api.Request, s gate.Selection) (any, error) { return g.Cards(r.Context(), Viewer(r), s) }),
	}, {
		Pattern: "GET /v1/cards/{id}", Callers: auth.User | auth.Panel,
		Handle: func(r *api.Request) (any, error) { return g.Card(r.Context(), Viewer(r), r.PathValue("id")) },
	}}
}

// Read serves the catalogue and invocations.
func Read(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "GET /v1/actions", Callers: auth.Agent | auth.Admin,
		Handle: func(r *api.Request) (any, error) {
			tools, err := g.Catalogue(r.Context(), r.URL.Query().Get("app"))
			return pageOf(tools, r.URL.Query().Get("cursor")), err
		},
	}, {
		Pattern: "GET /v1/invocations", Callers: auth.Agent | auth.User | auth.Admin,
		Handle: withSelection(func(r *api.Request, s gate.Selection) (any, error) {
			if err := narrowHistory(&s, r.URL.Query()); err != nil {
				return nil, err
			}
			return g.History(r.Context(), Viewer(r), s)
		}),
	}, {
		Pattern: "GET /v1/invocations/{id}", Callers: auth.Agent | auth.User | auth.Admin,
		Handle: func(r *api.Request) (any, error) {
			seconds, err := r.Number("wait", 0, 0, int(gate.MaxWait/time.Second))
			if err != nil {
				return nil, err
			}
			return g.Read(r.Context(), Viewer(r), r.PathValue("id"), time.Duration(seconds)*time.Second)
		},
	}}
}

// Run hands a client action to the user's SDK, and takes its report.
func Run(g *gate.Gate) []api.Route {
	type body struct {
		Report *gate.Report `json:"report"`
	}
	return []api.Route{{
		Pattern: "POST /v1/invocations/{id}/run", Callers: auth.User, MaxBody: reportBody,
		Handle: withBody(func(r *api.Request, b body) (any, error) {
			return g.Run(r.Context(), Viewer(r), r.PathValue("id"), b.Report)
		}),
	}}
}

// Withdraw takes back an agent's proposal.
func Withdraw(g *gate.Gate) []api.Route {
	return []api.Route{{
		Pattern: "POST /v1/invocations/{id}/withdraw", Callers: auth.Agent,
		Handle: func(r *api.Request) (any, error) { return g.Withdraw(r.Context(), Viewer(r), r.PathValue("id")) },
	}}
}
