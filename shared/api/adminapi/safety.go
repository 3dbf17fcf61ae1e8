package adminapi

import (
	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/gate/policy"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const runsWithUndo = "Runs at once, and offers Undo for ten minutes."

// safety is the ask-or-run rule for one action, in plain words.
type safety struct {
	Asks    string   `json:"asks"` // always, sometimes or never
	Summary string   `json:"summary"`
	Reasons []string `json:"reasons"`
}

// explainSafety words the reasons that policy.Reasons gives for the same arguments.
func explainSafety(stored *registry.App, app *manifest.App, action *manifest.Action) safety {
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
	default:
		return safety{"sometimes", runsWithUndo + " It asks first when:", sometimes}
	}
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
