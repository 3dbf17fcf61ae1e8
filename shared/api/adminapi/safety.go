package adminapi

import (
	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/gate/policy"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const runsWithUndo = "Runs at once, and offers Undo for ten minutes."

// pastDefaultBudget is no reason of the policy's, because the gate counts it across actions.
const pastDefaultBudget = "The user has had about 100 untapped writes in ten minutes, of actions with no budget of their own."

// safety is the ask-or-run rule for one action, in plain words.
type safety struct {
	Asks    string   `json:"asks"` // always, sometimes or never
	Summary string   `json:"summary"`
	Reasons []string `json:"reasons"`
}

// explainSafety words the reasons that policy.Reasons gives for the same arguments.
func explainSafety(stored *registry.App, app *manifest.App, action *manifest.Action) safety {
	if action.Hidden {
		return explainHidden(app, action)
	}
	var always, sometimes []string
	onlySecrets := true
	for _, reason := range policy.Reasons(stored, app, action) {
		if reason.Always() {
			always, onlySecrets = append(always, reason.Text), onlySecrets && reason.OnlySecrets
		} else {
			sometimes = append(sometimes, reason.Text)
		}
	}
	switch {
	case always != nil:
		if onlySecrets {
			always = append(always, "Once its secrets are set: "+runsWithUndo)
		}
		return safety{"always", "Waits for the user's tap every time, because:", always}
	case sometimes == nil:
		return safety{"never", "Runs at once, with nothing shown, because:", []string{"It only reads."}}
	case action.Risk == manifest.Read:
		return safety{"sometimes", "Runs at once, with nothing shown. It asks first when:", sometimes}
	}
	if action.Budget == nil {
		sometimes = append(sometimes, pastDefaultBudget)
	}
	summary := runsWithUndo
	if action.Before != "" {
		summary = "Gets the old values from “" + app.Action(action.Before).Name + "”, then runs at once. " +
			"For ten minutes Undo puts them back, unless there has been a later change."
	}
	return safety{"sometimes", summary + " It asks first when:", sometimes}
}

// explainHidden lists what a hidden action is used for. No agent can propose it, so it never asks.
func explainHidden(app *manifest.App, hidden *manifest.Action) safety {
	var uses []string
	for _, action := range app.Actions {
		if action.Hidden {
			continue
		}
		if action.Undo != nil && action.Undo.Action == hidden.ID {
			uses = append(uses, "When the user taps Undo on “"+action.Name+"”.")
		}
		if action.Before == hidden.ID {
			uses = append(uses, "To read the old values for “"+action.Name+"”.")
		}
		if action.Preview == hidden.ID {
			uses = append(uses, "As the preview of “"+action.Name+"”.")
		}
	}
	if uses == nil {
		return safety{"never", "Never runs, because:", []string{"Agents cannot see or invoke it, and no action of theirs uses it."}}
	}
	return safety{"never", "Agents cannot see or invoke it. It runs only:", uses}
}

type safetyBody struct {
	Confirm jsonval.Value `json:"confirm"`
}

func (h handlers) setSafety(r *api.Request, body safetyBody) (any, error) {
	// Only an explicit null stops the asking, so that an empty body cannot do it by accident.
	always := jsonval.String(body.Confirm) == "always"
	if !always && body.Confirm.Kind() != 'n' {
		return nil, invalid(`confirm must be "always" or null`)
	}
	return body, h.Registry.SetAlwaysAsk(r.Context(), r.PathValue("app"), r.PathValue("action"), always, r.Caller.KeyID)
}
