package gate

import (
	"context"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

const maxNoteLength = 500

// Resolution is what an admin found out about a step in doubt.
type Resolution struct {
	State invocation.State `json:"state"`
	Note  string           `json:"note"`
	// Revision is that of the invocation as the admin saw it, or 0 for any.
	Revision int64 `json:"revision"`
}

// Resolve settles the run or the undo that is unknown. The same resolution again
// changes nothing.
func (g *Gate) Resolve(ctx context.Context, viewer Viewer, id string, r Resolution) (*Invocation, error) {
	if r.State != invocation.Done && r.State != invocation.Failed {
		return nil, problem.New(problem.InvalidRequest, `state must be "done" or "failed"`)
	}
	if utf8.RuneCountInString(r.Note) > maxNoteLength {
		return nil, problem.New(problem.InvalidRequest, "note is over the limit of %d characters", maxNoteLength)
	}
	e, err := g.find(ctx, viewer, id)
	if err != nil {
		return nil, err
	}
	side := invocation.Run
	if e.Undo.Attempt > 0 {
		side = invocation.Undo
	}
	if e.Step(side).State == invocation.Unknown {
		if r.Revision != 0 && r.Revision != e.Revision { // what is in doubt now may be a later attempt
			return nil, problem.New(problem.Conflict, "it has changed since revision %d: look at it again", r.Revision)
		}
		if err := e.resolve(ctx, side, r); err != nil {
			return nil, err
		}
	}
	if state := e.Step(side).State; state != r.State {
		return nil, problem.New(problem.Conflict, "its %s is not in doubt: it is %s", side, state)
	}
	return e.view(ctx, viewer)
}

func (e *entry) resolve(ctx context.Context, side invocation.Side, r Resolution) error {
	if r.State == invocation.Failed {
		return e.move(ctx, e.Refute(side, r.Note, e.gate.Now()))
	}
	t, err := e.targetIfThere(ctx, side)
	if err != nil {
		return err
	}
	success := e.success(ctx, side, t, call.Finished(nil), invocation.Success{By: invocation.ByAdmin, Note: r.Note})
	return e.move(ctx, e.Confirm(side, success, e.gate.Now()))
}
