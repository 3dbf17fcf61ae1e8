package mcpapi

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/gate"
	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// cardWait catches a user who is already looking. It is short because a host
// may be waiting for this very reply to draw the card.
const cardWait = 2 * time.Second

func (a *agent) call(params *mcp.CallToolParamsRaw) (mcp.Result, error) {
	began, args := time.Now(), jsonval.Value(params.Arguments)
	if params.Name == waitTool {
		return a.wait(jsonval.String(jsonval.Get(args, "invocation_id")))
	}
	app, action, err := a.find(params.Name)
	if err != nil {
		return nil, err
	}
	proposal, err := a.proposal(app, action, args, params.Meta)
	if err != nil {
		return nil, err
	}
	if proposal.Key == "" { // a JSON-RPC id will not serve: every connection starts again at 1
		proposal, err = a.gate.Join(a.ctx, proposal)
		if err != nil && problem.As(err) == nil {
			return nil, a.unavailable(err)
		}
	}
	var inv *view.Invocation
	if err == nil {
		inv, err = a.gate.Invoke(a.ctx, a.viewer, proposal)
	}
	if refusal := problem.As(err); refusal != nil && refusal.Code != problem.Unavailable {
		return refused(refusal), nil
	} else if err != nil {
		// Most clients send no key, so a second call would be a second action.
		logline.Fault(a.ctx, err)
		id := invocation.NewID(proposal.User, proposal.Conversation, proposal.Key)
		return failure("Tapgate could not finish the request, and the action may have begun. " + howToWait(id)), nil
	}
	return a.result(a.linger(inv, began)), nil
}

func (a *agent) find(tool string) (*manifest.App, *manifest.Action, error) {
	unknown := &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %.100q", tool)}
	id, _, ok := strings.Cut(tool, "__")
	if !ok || a.app != "" && a.app != id {
		return nil, nil, unknown
	}
	app, err := a.apps.App(a.ctx, id)
	if errors.Is(err, problem.NotFound) {
		return nil, nil, unknown
	} else if err != nil {
		return nil, nil, a.unavailable(err)
	}
	for _, action := range app.Actions {
		if app.Tool(action) == tool {
			return app.App, action, nil
		}
	}
	return nil, nil, unknown
}

func (a *agent) proposal(app *manifest.App, action *manifest.Action, args jsonval.Value, meta mcp.Meta) (gate.Proposal, error) {
	p := gate.Proposal{User: a.user, App: app.ID, Action: action.ID, Args: args}
	for name, field := range map[string]*string{
		"tapgate/idempotency_key": &p.Key, "tapgate/conversation": &p.Conversation, "tapgate/turn": &p.Turn,
		"tapgate/project": &p.Project, "tapgate/locale": &p.Locale, "tapgate/say": &p.Say,
	} {
		var ok bool
		if *field, ok = meta[name].(string); !ok && meta[name] != nil {
			return p, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "_meta's " + name + " must be a string"}
		}
	}
	if action.Undo != nil { // all of an app's actions are listed, or none
		p.Offered = []string{action.Undo.Action}
	}
	if say := jsonval.Get(args, sayArgument); say != nil && !declaresSay(action.InputSchema()) {
		p.Say, p.Args = cmp.Or(jsonval.String(say), p.Say), jsonval.With(args, sayArgument, nil)
	}
	return p, nil
}

// linger gives a worker or the user's SDK as long as a request may take, and a
// person only a moment.
func (a *agent) linger(inv *view.Invocation, began time.Time) *view.Invocation {
	for inv.Pending && a.ctx.Err() == nil {
		limit := view.MaxWait
		if inv.State == invocation.Waiting {
			limit = cardWait
		}
		left := limit - time.Since(began)
		if left <= 0 {
			break
		}
		later, err := a.views.Read(a.ctx, a.viewer, string(inv.ID), min(left, cardWait))
		if err != nil {
			break // what is known already is still true
		}
		if strings.HasPrefix(inv.Message, gate.RepeatNote) {
			later.Message = gate.RepeatNote + later.Message
		}
		later.Repeat, inv = inv.Repeat, later
	}
	return inv
}

// wait trusts the header, never the model, for whose invocation may be read.
func (a *agent) wait(text string) (mcp.Result, error) {
	notFound := failure("There is no invocation with that invocation_id.")
	if id, ok := invocation.ParseID(text); !ok || id.Owner() != store.OwnerOf(a.user) {
		return notFound, nil
	}
	inv, err := a.views.Read(a.ctx, a.viewer, text, view.MaxWait)
	switch {
	case errors.Is(err, problem.NotFound), err == nil && a.app != "" && inv.App != a.app:
		return notFound, nil
	case err != nil:
		return nil, a.unavailable(err)
	default:
		return a.result(inv), nil
	}
}
