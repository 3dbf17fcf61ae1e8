package adminapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

type appView struct {
	ID             string   `json:"id"`
	Name           string   `json:"name"`
	Revision       string   `json:"revision"`
	Icon           string   `json:"icon,omitempty"`
	Off            bool     `json:"off"`
	ActionCount    int      `json:"action_count"`
	Secrets        []string `json:"secrets"`
	MissingSecrets []string `json:"missing_secrets"`
	UndoFailed     []string `json:"undo_failed"` // the actions for which registry.App.UndoHasFailed
	OverlapUntil   string   `json:"overlap_until,omitempty"`

	Manifest jsonval.Value `json:"manifest,omitzero"` // as applied, and only when one app is asked for
	Secret   string        `json:"secret,omitempty"`  // only in the reply to a PUT
}

func (h handlers) viewApp(app *registry.App) appView {
	view := appView{
		ID: app.ID, Name: app.Name, Revision: app.Draft().Revision(), Icon: app.Icon, Off: app.Off, ActionCount: len(app.Actions),
		Secrets: app.SecretNames(), MissingSecrets: missingSecrets(app), OverlapUntil: optionalTime(h.Registry.OverlapUntil(app)),
	}
	for _, action := range app.Actions {
		if app.UndoHasFailed(action.ID) {
			view.UndoFailed = append(view.UndoFailed, action.ID)
		}
	}
	return view
}

// missingSecrets are read by the manifest and not set, so calls will fail.
func missingSecrets(app *registry.App) []string {
	var missing []string
	set := app.SecretNames()
	for _, part := range slot.Parse(string(app.Encode())) {
		if name, reads := strings.CutPrefix(part.Text, manifest.SecretPrefix); part.Slot && reads && !slices.Contains(set, name) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func (h handlers) app(r *api.Request) (*registry.App, error) {
	return h.Registry.App(r.Context(), r.PathValue("app"))
}

// withApp makes a route's handler from one that takes the app which the path names.
func (h handlers) withApp(handle func(*registry.App) any) func(*api.Request) (any, error) {
	return func(r *api.Request) (any, error) {
		app, err := h.app(r)
		if err != nil {
			return nil, err
		}
		return handle(app), nil
	}
}

func (h handlers) listApps(r *api.Request) (any, error) {
	apps, err := h.Registry.Apps(r.Context())
	if err != nil {
		return nil, err
	}
	views := make([]appView, len(apps))
	for i, app := range apps {
		views[i] = h.viewApp(app)
	}
	return object{"apps": views}, nil
}

func (h handlers) getApp(app *registry.App) any {
	view := h.viewApp(app)
	view.Manifest = app.Draft().Manifest.Encode()
	return view
}

func (h handlers) sourceOptions() source.Options { return source.Options{AllowHTTP: h.Local} }

func (h handlers) putApp(r *api.Request) (any, error) {
	body, err := r.Bytes()
	if err != nil {
		return nil, err
	}
	applied, err := source.Parse(body, h.sourceOptions())
	if err != nil {
		return nil, err
	}
	if applied.ID != r.PathValue("app") {
		return nil, problem.InFields(problem.InvalidManifest, "the manifest", []problem.Field{{Pointer: "/id", Detail: applied.ID + " is not the app that the path names"}})
	}
	entry := registry.Entry{By: r.Caller.KeyID, What: "app.put", Subject: applied.ID}
	secret, err := h.Registry.EditManifest(r.Context(), applied.ID, entry, func(draft *registry.Draft) error {
		expect := precondition(r)
		if err := cmp.Or(expect.CheckNew("an app", applied.ID, draft.Manifest != nil), expect.CheckRevision(applied.ID, draft.Revision())); err != nil {
			return err
		}
		return h.replaceManifest(draft, applied)
	})
	if err != nil {
		return nil, err
	}
	app, err := h.app(r)
	if err != nil {
		return nil, err
	}
	view := h.viewApp(app)
	view.Secret = secret
	return view, nil
}

func (h handlers) deleteApp(r *api.Request) (any, error) {
	return nil, h.Registry.DeleteApp(r.Context(), r.PathValue("app"), r.Caller.KeyID, precondition(r))
}

type offBody struct {
	Off *bool `json:"off"`
}

func (h handlers) setOff(r *api.Request, body offBody) (any, error) {
	if body.Off == nil {
		return nil, invalid("off must be true or false")
	}
	return body, h.Registry.SetOff(r.Context(), r.PathValue("app"), *body.Off, r.Caller.KeyID)
}

func listSecrets(app *registry.App) any {
	return object{"secrets": app.SecretNames(), "missing_secrets": missingSecrets(app)}
}

type secretBody struct {
	Value string `json:"value"`
}

func (h handlers) setSecret(r *api.Request, body secretBody) (any, error) {
	return nil, h.Registry.SetSecret(r.Context(), r.PathValue("app"), r.PathValue("name"), body.Value, r.Caller.KeyID, precondition(r))
}

func (h handlers) deleteSecret(r *api.Request) (any, error) {
	return nil, h.Registry.DeleteSecret(r.Context(), r.PathValue("app"), r.PathValue("name"), r.Caller.KeyID)
}
