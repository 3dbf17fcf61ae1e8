package gate

import (
	"context"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// Handout gives one of the user's devices the sole right to run a step.
type Handout struct {
	State          string        `json:"state"` // always "run"
	Claim          string        `json:"claim"`
	App            string        `json:"app"`
	Action         string        `json:"action"`
	Args           jsonval.Value `json:"args"`
	Preview        jsonval.Value `json:"preview,omitzero"`
	IdempotencyKey string        `json:"idempotency_key"`
	TimeoutMS      int64         `json:"timeout_ms"`
}

// Report is how a handout ended.
type Report struct {
	Claim  string        `json:"claim"`
	Status call.Status   `json:"status"`
	Result jsonval.Value `json:"result"`
	Error  string        `json:"error"`
}

// Run claims a ready client action, or takes the report on one. It returns a
// *Handout to the caller that wins the claim, and otherwise the *Invocation.
func (g *Gate) Run(ctx context.Context, viewer Viewer, id string, report *Report) (any, error) {
	e, err := g.entryFor(ctx, viewer, id)
	if err != nil {
		return nil, err
	}
	ctx, cancel := detach(ctx)
	defer cancel()
	var handout *Handout
	if report != nil {
		err = e.report(ctx, invocation.Run, *report)
	} else {
		handout, err = e.claimForClient(ctx)
	}
	if handout != nil || err != nil {
		return handout, err
	}
	return e.view(ctx, viewer)
}

func (e *entry) claimForClient(ctx context.Context) (*Handout, error) {
	if err := e.catchUp(ctx); err != nil || e.Run.State != invocation.Ready || e.ForWorker() {
		return nil, err
	}
	a := attempt{side: invocation.Run, token: newToken()}
	if won, err := e.claim(ctx, a.side, a.token, e.ClaimReady(a.side, a.token, e.gate.Now())); !won {
		return nil, err
	}
	return e.handOut(ctx, a)
}

// handOut returns nil if the step cannot be sent, and has been held back.
func (e *entry) handOut(ctx context.Context, a attempt) (*Handout, error) {
	t, request, err := e.prepare(ctx, a.side)
	if err != nil {
		if err := e.holdBack(ctx, a, t, err); err != nil || e.Step(a.side).State != invocation.Ready {
			return nil, err
		}
		return nil, problem.New(problem.Unavailable, "it could not be handed out; claim it again")
	}
	return &Handout{
		State: "run", Claim: e.ClientClaim(a.side, e.Step(a.side).Attempt), App: e.App, Action: t.action.ID,
		Args: request.Args, Preview: request.Preview, IdempotencyKey: request.Key, TimeoutMS: request.Timeout.Milliseconds(),
	}, nil
}

// report records what a client says of its attempt. Only done counts from an
// attempt that another has since replaced.
func (e *entry) report(ctx context.Context, side invocation.Side, r Report) error {
	if r.Status != call.Done && r.Status != call.Failed && r.Status != call.Unknown {
		return problem.New(problem.InvalidRequest, `report.status must be "done", "failed" or "unknown"`)
	}
	if err := e.read(ctx); err != nil {
		return err
	}
	number, issued := e.AttemptOf(side, r.Claim)
	switch step := e.Step(side); {
	case !issued:
		return problem.New(problem.StaleClaim, "that claim was never issued for this invocation")
	case r.Status == call.Done && step.State != invocation.Done:
		t, err := e.targetIfThere(ctx, side)
		if err != nil {
			return err
		}
		return e.succeed(ctx, attempt{side: side}, number, t, call.Finished(r.Result), invocation.ByUser)
	case r.Status != call.Done && number == step.Attempt && step.Claim != "":
		why := invocation.Failure{Code: call.Refused, Text: r.Error}
		if r.Error == "" {
			why = refuse(call.AppError, "the user's device gave no reason")
		}
		return e.fail(ctx, attempt{side: side, token: step.Claim}, invocation.Ending{Why: why, Unknown: r.Status == call.Unknown, By: invocation.ByUser})
	default:
		return nil
	}
}

// targetIfThere is target for an outcome that someone else saw. The action may
// have gone since, which costs the undo and not the outcome.
func (e *entry) targetIfThere(ctx context.Context, side invocation.Side) (target, error) {
	t, err := e.target(ctx, side)
	if problem.As(err) != nil {
		return target{}, nil
	}
	return t, err
}
