package adminapi

import (
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const maxSchemaRunes = 200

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
	for argument := range action.Undo.Args {
		if from, _ := action.Undo.Source(argument); from == manifest.FromArgs {
			sometimes = append(sometimes, "An argument that its undo needs is left out.")
			break
		}
	}
	return safety{"sometimes", "Runs at once, and offers Undo for ten minutes. It asks first when:", append(sometimes,
		fmt.Sprintf("Its inverse, “%s”, is not offered to the model in the same turn.", app.Action(action.Undo.Action).Name),
		"The user's build cannot draw the line with Undo.",
	)}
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
