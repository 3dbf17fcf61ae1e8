package gate

import (
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// forModel is a record's ForModel, or nil if the model gets the result alone and whole.
// Nothing is picked from a result with files, or the model would lose their ids.
func forModel(action *manifest.Action, outcome call.Outcome, hasFiles bool) jsonval.Value {
	shown := invocation.ForModel{Headers: outcome.Headers}
	if action != nil && action.HTTP != nil && !hasFiles {
		shown.Pick = action.HTTP.Pick
	}
	if len(shown.Pick) == 0 && len(shown.Headers) == 0 {
		return nil
	}
	return jsonval.Of(shown)
}
