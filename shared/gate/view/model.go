package view

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// MaxModelBytes is the most of a result that is repeated for the model. Beside the whole
// of it, the reply still fits in Lambda's 6 MB.
const MaxModelBytes = 384 << 10

// LeftOut ends a text that was cut for the model.
const LeftOut = "[The rest is left out, because it is too long.]"

// addForModel gives the view the parts of the result, and the headers, that its action picked.
func (view *Invocation) addForModel(ctx context.Context, inv *records.Handle) error {
	forModel, err := records.Decode[invocation.ForModel](ctx, inv.Values, inv.ForModel)
	if view.ReplyHeaders = forModel.Headers; len(forModel.Pick) == 0 || view.Result == nil {
		return err
	}
	view.PickedResult = manifest.Pick(view.Result, forModel.Pick)
	if len(view.PickedResult) > MaxModelBytes {
		view.PickedResult = jsonval.Of(text.ClipBytes(string(view.PickedResult), MaxModelBytes/2) + "\n" + LeftOut)
	}
	return err
}
