package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The limits of a manifest.
const (
	MaxBytes              = 300 << 10
	MaxActions            = 500
	MaxTimeoutSeconds     = 840
	MaxCardTimeoutSeconds = 7 * 24 * 60 * 60
)

// Stored manifests leave the defaults out, so these must never change.
const (
	defaultTimeoutSeconds     = 15
	defaultCardTimeoutSeconds = 60 * 60
)

// Decode reads what Encode wrote. It refuses nothing and compiles no schema.
func Decode(stored []byte) (*App, error) {
	app := &App{}
	if err := json.Unmarshal(stored, app, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("decoding a stored manifest: %w", err)
	}
	if slices.Contains(app.Actions, nil) {
		return nil, errors.New("decoding a stored manifest: an action is null")
	}
	app.FillDefaults()
	for _, action := range app.Actions {
		if action.Risk == Read && action.HTTP.Changing() != "" { // a manifest stored before this was refused
			action.Risk, action.Confirm = Write, cmp.Or(action.Confirm, &Confirm{})
		}
	}
	return app, nil
}

// Encode writes the app as a JSON manifest. It leaves out the defaults, so that
// a manifest within MaxBytes is still within it when it is read back.
func (a *App) Encode() []byte {
	lean := *a
	lean.Name = unless(a.Name, a.ID)
	lean.Actions = make([]*Action, len(a.Actions))
	for i, full := range a.Actions {
		action, usual := *full, a.defaults(full)
		action.Name = unless(action.Name, usual.Name)
		action.Risk = unless(action.Risk, usual.Risk)
		action.Runs = unless(action.Runs, usual.Runs)
		action.TimeoutSeconds = unless(action.TimeoutSeconds, usual.TimeoutSeconds)
		action.CardTimeoutSeconds = unless(action.CardTimeoutSeconds, usual.CardTimeoutSeconds)
		action.Account = unless(action.Account, usual.Account)
		lean.Actions[i] = &action
	}
	return jsonval.Of(lean)
}

// FillDefaults completes an app that is not yet shared.
func (a *App) FillDefaults() {
	a.Name = cmp.Or(a.Name, a.ID)
	for _, action := range a.Actions {
		usual := a.defaults(action)
		action.Name = cmp.Or(action.Name, usual.Name)
		action.Risk = cmp.Or(action.Risk, usual.Risk)
		action.Runs = cmp.Or(action.Runs, usual.Runs)
		action.TimeoutSeconds = cmp.Or(action.TimeoutSeconds, usual.TimeoutSeconds)
		action.CardTimeoutSeconds = cmp.Or(action.CardTimeoutSeconds, usual.CardTimeoutSeconds)
		action.Account = cmp.Or(action.Account, usual.Account)
	}
}

func (a *App) defaults(action *Action) Action {
	usual := Action{
		Name: action.ID, Risk: Write, Runs: OnServer,
		TimeoutSeconds: defaultTimeoutSeconds, CardTimeoutSeconds: defaultCardTimeoutSeconds,
	}
	if !action.Client() { // an account's token never goes to the user's SDK
		usual.Account = a.Account
	}
	return usual
}

func unless[T comparable](value, usual T) (kept T) {
	if value != usual {
		kept = value
	}
	return kept
}
