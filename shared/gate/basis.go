package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// basis is what a run is described by and sent with.
type basis struct {
	invocation.Basis
	words manifest.Words
	old   jsonval.Value // OldValues; nil if the action has no before, or that failed
}

// basis fetches any preview and old values, and fills the wording. It refuses a run whose
// words or request would lack a value, whether or not a card comes first.
func (p *planner) basis(ctx context.Context, inv *records.Handle, t target, args jsonval.Value) (b basis, err error) {
	var preview call.Outcome
	if t.action.Preview != "" {
		if preview, err = p.reader.preview(ctx, inv, t.sibling(t.action.Preview), args); err != nil {
			return b, err
		}
	}
	b.words = arguments.Words(t.action, inv.Locale, args, preview.Result)
	if b.words.Fault != "" && (t.action.Risk != manifest.Read || t.action.Preview != "" || t.action.Confirm != nil || len(t.action.ConfirmIf) > 0) {
		return b, refuse(invocation.Invalid, "%s", b.words.Fault)
	}
	// Nobody is asked to approve what cannot be sent.
	if err := p.sender.buildable(ctx, inv, t, call.Request{Args: args, Preview: preview.Result}); err != nil {
		return b, err
	}
	if t.action.Before != "" {
		b.old, err = p.edits.oldValues(ctx, inv, t, args)
		if _, failed := errors.AsType[invocation.Failure](err); err != nil && !failed {
			logline.Fault(ctx, err)
		}
		if b.OldValues, err = inv.Values.Keep(ctx, b.old); err != nil {
			return b, err
		}
	}
	b.Summary = b.words.Summary()
	if b.Preview, err = inv.Values.Keep(ctx, preview.Result); err == nil && !t.action.Client() {
		b.SealedPreview, err = inv.Values.KeepSealed(ctx, preview.Unredacted)
	}
	return b, err
}
