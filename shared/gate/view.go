package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/block"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/stamp"
)

// Invocation is a record as one viewer may see it.
type Invocation struct {
	ID                invocation.ID          `json:"id"`
	User              string                 `json:"user"`
	App               string                 `json:"app"`
	AppName           string                 `json:"app_name"`
	Action            string                 `json:"action"`
	Summary           string                 `json:"summary"`
	Args              jsonval.Value          `json:"args"`
	Conversation      string                 `json:"conversation,omitempty"`
	Turn              string                 `json:"turn,omitempty"`
	Project           string                 `json:"project,omitempty"`
	IdempotencyKey    string                 `json:"idempotency_key"`
	AppIdempotencyKey string                 `json:"app_idempotency_key,omitempty"`
	Repeat            bool                   `json:"repeat,omitzero"`
	State             invocation.State       `json:"state"`
	Caveat            invocation.Caveat      `json:"caveat,omitempty"`
	Runs              string                 `json:"runs,omitempty"`
	Result            jsonval.Value          `json:"result,omitzero"`
	Error             string                 `json:"error,omitempty"`
	ErrorCode         call.Code              `json:"error_code,omitempty"`
	Message           string                 `json:"message,omitempty"`
	Undo              *invocation.UndoStatus `json:"undo,omitempty"`
	Blocks            []block.Block          `json:"blocks"`
	History           []Event                `json:"history"`
	CreatedAt         string                 `json:"created_at"`
	Revision          int64                  `json:"revision"`
	AuthorizeURL      string                 `json:"authorize_url,omitempty"`

	// Pending reports whether waiting on the invocation would tell more.
	Pending bool `json:"pending,omitzero"`
}

// Event is an entry of an invocation's history.
type Event struct {
	At    string           `json:"at"`
	Event string           `json:"event"`
	By    invocation.Actor `json:"by"`
	Note  string           `json:"note,omitempty"`
}

func (e *entry) view(ctx context.Context, viewer Viewer) (*Invocation, error) {
	view := &Invocation{
		ID: e.ID, User: e.User, App: e.App, Action: e.Action,
		Conversation: e.Conversation, Turn: e.Turn, Project: e.Project, IdempotencyKey: e.Key,
		State: e.Run.State, Caveat: e.Run.Caveat, Pending: e.Pending(),
		CreatedAt: stamp.Format(e.CreatedAt()), Revision: e.Revision,
	}
	if e.Run.Route.Via == invocation.ViaClient {
		view.Runs = manifest.OnClient
	}
	if view.Error, view.ErrorCode = e.Run.Failure(); e.Run.State == invocation.Done {
		view.Error, view.Undo = e.Run.Error, new(e.UndoStatus(e.gate.Now()))
	}
	for _, event := range e.History() {
		if viewer.Kind != auth.Admin {
			event.Note = ""
		}
		view.History = append(view.History, Event{stamp.Format(event.At), event.Name, event.By, event.Note})
	}

	var err error
	if view.Args, err = e.load(ctx, e.Args); err == nil && viewer.trusted() {
		view.Result, err = e.load(ctx, e.Result)
	}
	scene, sceneErr := e.scene(ctx, viewer)
	if err = errors.Join(err, sceneErr); gone(err) {
		return nil, errNotFound
	} else if err != nil {
		return nil, err
	}
	if viewer.trusted() {
		view.Message = e.Message(view.Args, scene.Showcase.Files)
		if side := e.PendingSide(); e.Step(side).State == invocation.Unknown {
			view.AppIdempotencyKey = e.IdempotencyKey(side)
		}
	}
	view.AppName, view.Summary = scene.App.Name, scene.Describe()
	view.Blocks = scene.Blocks(viewer.DrawsLine)
	return view, nil
}

// scene gathers what the record's cards are drawn from.
func (e *entry) scene(ctx context.Context, viewer Viewer) (*block.Scene, error) {
	scene := &block.Scene{
		Record: e.Record, App: block.App{ID: e.App, Name: cmp.Or(e.AppName, e.App)}, Now: e.gate.Now(),
		ForUser: viewer.Kind == auth.User, ForPanel: viewer.Kind == auth.Panel,
	}
	if e.Cards == "" && e.Showcase == "" && !e.NeedsTrace() && e.AppName != "" {
		return scene, nil
	}
	var errs [5]error
	errs[0] = e.addApp(ctx, scene)
	scene.Args, errs[1] = e.load(ctx, e.Args)
	scene.Files, errs[2] = e.files(ctx)
	scene.Cards, errs[3] = e.cards(ctx)
	scene.Showcase, errs[4] = decoded[invocation.Showcase](ctx, e, e.Showcase)
	err := errors.Join(errs[:]...)
	if refs := slices.Concat(scene.Files, scene.Showcase.Files); err == nil && len(refs) > 0 {
		scene.Links, err = e.links(ctx, refs)
	}
	return scene, err
}

// addApp gives the scene what it takes from today's manifest, if there still is one.
func (e *entry) addApp(ctx context.Context, scene *block.Scene) error {
	app, err := e.app(ctx)
	if app != nil {
		scene.App, scene.Declared = block.App{ID: app.ID, Name: app.Name, Icon: app.Icon}, app.Action(e.Action)
	}
	return err
}
