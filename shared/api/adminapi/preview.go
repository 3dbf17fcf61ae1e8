package adminapi

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/invocation/block"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/review"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

type previewRequest struct {
	Action  jsonval.Value `json:"action"` // an id, or a definition that is not stored
	Args    jsonval.Value `json:"args"`
	Preview jsonval.Value `json:"preview"`
	Locale  string        `json:"locale"`
}

const maxExampleDepth = 32

// preview draws what a user would see. It stores nothing and calls no app.
func (h handlers) preview(r *api.Request) (any, error) {
	body := previewRequest{Args: jsonval.Value("{}")}
	if err := r.Decode(&body); err != nil {
		return nil, err
	}
	if body.Args.Kind() != '{' || jsonval.Check(body.Args, maxExampleDepth) != nil {
		return nil, invalid("args must be an object, at most %d levels deep", maxExampleDepth)
	}
	stored, err := h.app(r)
	if err != nil {
		return nil, err
	}
	app, id := stored.App, jsonval.String(body.Action)
	if body.Action.Kind() != '"' {
		id = jsonval.String(jsonval.Get(body.Action, "id"))
		if app, err = h.withDefinition(stored, body.Action, id); err != nil {
			return nil, err
		}
	}
	action := app.Action(id)
	if action == nil {
		return nil, noAction(app.ID, id)
	}
	args, faults := arguments.Prepare(action, body.Args)
	if faults != nil {
		args = body.Args
	}
	words := arguments.Words(action, body.Locale, args, body.Preview)
	card, line := block.Sample(app, action, args, words, arguments.Labels(action), h.Views.Records.Now())
	reply := object{
		"card": card, "safety": explainSafety(stored, app, action),
		"args_errors": faults, "findings": h.findings(app, id, jsonval.String(jsonval.Get(body.Action, "inverse", "id"))),
	}
	if action.Undo != nil {
		reply["line"] = line
	}
	return reply, nil
}

func (h handlers) withDefinition(app *registry.App, body jsonval.Value, id string) (*manifest.App, error) {
	definitions, err := splitDefinitions(body, id)
	if err != nil {
		return nil, err
	}
	draft := app.Draft()
	if err := h.define(draft, definitions); err != nil {
		return nil, err
	}
	return draft.Merged(), nil
}

// findings are what tapgate check would say of these actions, which it never
// sees if they are made in the console.
func (h handlers) findings(app *manifest.App, actions ...string) []object {
	var found []object
	for _, f := range review.App(app) {
		expected := f.Rule == review.PlainHTTP && h.Local
		if f.Action != "" && slices.Contains(actions, f.Action) && !expected {
			found = append(found, object{"action": f.Action, "severity": f.Severity, "rule": f.Rule, "detail": f.Detail})
		}
	}
	return found
}
