package adminapi

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

type actionView struct {
	ID         string        `json:"id"`
	Name       string        `json:"name"`
	Revision   string        `json:"revision"`
	Risk       manifest.Risk `json:"risk"`
	Source     string        `json:"source"`
	Confirm    *string       `json:"confirm"` // the console's setting
	Safety     safety        `json:"safety"`
	UndoFailed bool          `json:"undo_failed"`
	Definition jsonval.Value `json:"definition"`
}

func viewActions(app *registry.App) []actionView {
	views, draft := make([]actionView, len(app.Actions)), app.Draft()
	for i, definition := range definitionsOf(app.App) {
		action := app.Actions[i]
		views[i] = actionView{
			ID: action.ID, Name: action.Name, Risk: action.Risk, Source: "manifest", Definition: definition,
			Revision: draft.ActionRevision(action), Safety: explainSafety(app, app.App, action), UndoFailed: app.UndoHasFailed(action.ID),
		}
		if app.FromConsole(action.ID) {
			views[i].Source = "console"
		}
		if app.AlwaysAsks(action.ID) {
			views[i].Confirm = new("always")
		}
	}
	return views
}

func listActions(app *registry.App) any { return object{"actions": viewActions(app)} }

func (h handlers) editConsole(r *api.Request, what string, change func(*registry.Draft) error) error {
	app, action := r.PathValue("app"), r.PathValue("action")
	entry := registry.Entry{By: r.Caller.KeyID, What: what, Subject: app + "/" + action}
	_, err := h.Registry.EditManifest(r.Context(), app, entry, func(draft *registry.Draft) error {
		if draft.Manifest == nil {
			return nil // the registry refuses it
		}
		// A new action has no revision yet, so If-Match is compared with its app's.
		expect, id, revision := precondition(r), app, draft.Revision()
		if !expect.New {
			id, revision = action, draft.ActionRevision(draft.Merged().Action(action))
		}
		if err := expect.CheckRevision(id, revision); err != nil {
			return err
		}
		return change(draft)
	})
	return err
}

func (h handlers) putAction(r *api.Request) (any, error) {
	body, err := r.Bytes()
	if err != nil {
		return nil, err
	}
	id := r.PathValue("action")
	definitions, err := splitDefinitions(body, id)
	if err != nil {
		return nil, err
	}
	err = h.editConsole(r, "action.put", func(draft *registry.Draft) error {
		expect := precondition(r)
		for i, definition := range definitions {
			// The action's revision says nothing of its inverse, which must then be new.
			expect.New = expect.New || i > 0 && expect.Revision != ""
			if err := expect.CheckNew("an action", definition.id, draft.Merged().Action(definition.id) != nil); err != nil {
				return err
			}
		}
		return h.define(draft, definitions)
	})
	if err != nil {
		return nil, err
	}
	app, err := h.app(r)
	if err != nil {
		return nil, err
	}
	for _, view := range viewActions(app) {
		if view.ID == id {
			return view, nil
		}
	}
	return nil, noAction(app.ID, id) // deleted meanwhile
}

func (h handlers) deleteAction(r *api.Request) (any, error) {
	id := r.PathValue("action")
	return nil, h.editConsole(r, "action.delete", func(draft *registry.Draft) error {
		action := draft.Merged().Action(id)
		switch {
		case action == nil:
			return noAction(draft.Manifest.ID, id)
		case !slices.Contains(draft.Console, action):
			return fromManifest(id)
		}
		draft.Console = slices.DeleteFunc(draft.Console, func(other *manifest.Action) bool { return other == action })
		if needed := problem.As(draft.CheckLinks()); needed != nil {
			return problem.New(problem.Conflict, "%s: change that first", needed.Fields[0].Detail)
		}
		return nil
	})
}

func noAction(app, id string) error {
	return problem.New(problem.UnknownAction, "%s has no action %.128q", app, id)
}

func fromManifest(id string) error {
	return problem.New(problem.Conflict, "%s comes from the app's manifest, and can be changed only there", id)
}
