package adminapi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const (
	maxSchemaRunes = 200
	runsWithUndo   = "Runs at once, and offers Undo for ten minutes."
)

// safety says in plain words what invocation.Proposal.Asks will decide.
type safety struct {
	Asks    string   `json:"asks"` // always, sometimes or never
	Summary string   `json:"summary"`
	Reasons []string `json:"reasons"`
}

// explainSafety takes the settings from stored. The app is its manifest, or one with
// a change that is not saved yet.
func explainSafety(stored *registry.App, app *manifest.App, action *manifest.Action) safety {
	var always, sometimes []string
	add := func(reasons *[]string, holds bool, reason string) {
		if holds {
			*reasons = append(*reasons, reason)
		}
	}
	read := action.Risk == manifest.Read
	add(&always, action.Risk == manifest.Destructive, "It is destructive.")
	add(&always, action.Confirm != nil, "Its definition has confirm.")
	add(&always, stored.AlwaysAsks(action.ID), "It is set to always ask in the console.")
	add(&always, action.Risk == manifest.Write && action.Undo == nil, "It is a write with no undo.")
	if action.Risk == manifest.Write && action.Undo != nil {
		faults := whyUndoCannotWork(app, action.Undo, stored.HasSecret)
		lacksOnlySecrets := always == nil && faults != nil && whyUndoCannotWork(app, action.Undo, func(string) bool { return true }) == nil
		always = append(always, faults...)
		add(&always, lacksOnlySecrets, "Once its secrets are set: "+runsWithUndo)
	}
	if always != nil {
		return safety{"always", "Waits for the user's tap every time, because:", always}
	}

	add(&sometimes, len(action.ConfirmIf) > 0, "The arguments match its confirmIf: "+clip.To(string(action.ConfirmIf), maxSchemaRunes))
	if read {
		add(&sometimes, action.Outline().TakesFiles, "It is given a file.")
		if sometimes == nil {
			return safety{"never", "Runs at once, with nothing shown, because:", []string{"It only reads."}}
		}
		return safety{"sometimes", "Runs at once, with nothing shown. It asks first when:", sometimes}
	}
	add(&sometimes, app == stored.App && stored.UndoHasFailed(action.ID),
		"An earlier result did not give its inverse the arguments. Each user to whom that happened is asked, until the manifest changes.")
	add(&sometimes, len(action.Undo.FromResult()) < len(action.Undo.Args),
		"An argument that its undo needs is left out, is refused by the inverse's schema, or cannot go into the inverse's request.")
	return safety{"sometimes", runsWithUndo + " It asks first when:", append(sometimes,
		fmt.Sprintf("Its inverse, “%s”, is not offered to the model in the same turn.", app.Action(action.Undo.Action).Name),
		"The user's build cannot draw the line with Undo.",
	)}
}

// whyUndoCannotWork gives the reasons that hold whatever the arguments are.
func whyUndoCannotWork(app *manifest.App, undo *manifest.Undo, hasSecret func(name string) bool) (reasons []string) {
	inverse := app.Action(undo.Action)
	because := func(format string, args ...any) {
		reasons = append(reasons, fmt.Sprintf("Its inverse, “%s”, ", inverse.Name)+fmt.Sprintf(format, args...))
	}
	outline, given := inverse.Outline(), slices.Sorted(maps.Keys(undo.Args))
	for _, name := range outline.Required {
		if !slices.Contains(given, name) {
			because("needs the argument %s, which it is not given.", name)
		}
	}
	for _, name := range given {
		if !outline.Allows(name) {
			because("does not take the argument %s.", name)
		}
	}
	request := call.Request{App: app, Action: inverse, User: "u_1", Args: jsonval.Value("{}"), Undo: true}
	if err := call.Buildable(request, hasSecret, given...); err != nil {
		because("cannot be sent: %v.", err)
	}
	return reasons
}

func (h handlers) setSafety(r *api.Request) (any, error) {
	var body struct {
		Confirm jsonval.Value `json:"confirm"`
	}
	if err := r.Decode(&body); err != nil {
		return nil, err
	}
	// Only an explicit null loosens, so that an empty body cannot.
	always := jsonval.String(body.Confirm) == "always"
	if !always && body.Confirm.Kind() != 'n' {
		return nil, invalid(`confirm must be "always" or null`)
	}
	if err := h.Registry.SetAlwaysAsk(r.Context(), r.PathValue("app"), r.PathValue("action"), always, r.Caller.KeyID); err != nil {
		return nil, err
	}
	return body, nil
}
