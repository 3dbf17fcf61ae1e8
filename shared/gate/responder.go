package gate

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/gate/form"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// responder closes a card with the user's answer, in the way that the card's kind needs.
type responder struct {
	records  *records.Records
	files    *files.Files
	accounts *account.Accounts
	targets  *targets
	planner  *planner
	runner   *runner
}

// answer is one response on its way to one card.
type answer struct {
	inv          *records.Handle
	viewer       view.Viewer
	id           invocation.CardID
	reply        invocation.Reply
	content      jsonval.Value
	token        string // empty where another card's tap closes this one, and the worker is to run it
	authorizeURL string // set where accepting starts a flow, and leaves the card open
}

// take tries to close the card, and reports whether the token has claimed the run.
func (r *responder) take(ctx context.Context, a *answer) (bool, error) {
	kind, accepted := a.id.Name.Kind(), a.reply.State == invocation.CardAccepted
	switch { // the common answers need no read first
	case !accepted && !kind.Question():
		return r.close(ctx, a, invocation.ToUnsent(invocation.Declined))
	case kind.Approves() && a.reply.Digest == "":
		return r.approve(ctx, a)
	}
	if err := a.inv.Read(ctx); err != nil || a.inv.HiddenFrom(a.viewer.Caller) || !r.isOpen(a) {
		return false, err
	}
	//exhaustive:enforce
	switch kind {
	case invocation.Connect:
		return r.connect(ctx, a)
	case invocation.Consent:
		return r.consent(ctx, a)
	case invocation.Link, invocation.Form:
		if kind == invocation.Link && a.viewer.Kind == auth.Panel {
			return false, problem.New(problem.Forbidden, "only the user is shown a link, so only the user can answer its card")
		}
		return r.answerQuestion(ctx, a.inv, a.reply, a.content, a.token)
	case invocation.Approval, invocation.QueuedApproval:
		return r.approveEdited(ctx, a)
	}
	return false, records.ErrNotFound
}

func (r *responder) isOpen(a *answer) bool {
	return a.inv.Run.State == invocation.Waiting && a.inv.Card == a.id.Name && r.records.Now().Before(a.inv.CardExpiresAt)
}

func (r *responder) close(ctx context.Context, a *answer, next invocation.Stage) (bool, error) {
	return a.inv.Claim(ctx, invocation.Run, a.token, invocation.Answer(a.id, a.reply, r.records.Now(), next))
}

func (r *responder) approve(ctx context.Context, a *answer) (bool, error) {
	if a.id.Name.Kind() == invocation.QueuedApproval {
		return r.close(ctx, a, invocation.ToReady)
	}
	return r.close(ctx, a, invocation.ToRunning(a.token))
}

// closeUnsent takes an accept for an action that has gone or moved, and ends it there.
func (r *responder) closeUnsent(ctx context.Context, a *answer, why error) (bool, error) {
	return r.close(ctx, a, invocation.ToFailed(unsent(ctx, a.inv, why, false)))
}

// approveEdited allows no run whose edits it could not check: the action might
// be back by the time of the call, and would get the arguments that the user changed.
func (r *responder) approveEdited(ctx context.Context, a *answer) (bool, error) {
	t, args, err := r.targets.withArgs(ctx, a.inv, invocation.Run)
	if problem.As(err) != nil {
		return r.closeUnsent(ctx, a, err)
	}
	if err == nil {
		err = editArgs(ctx, a, t, args)
	}
	if err != nil {
		return false, err
	}
	return r.approve(ctx, a)
}

// editArgs puts the user's changes in the reply, checked, with the card redrawn to say them.
func editArgs(ctx context.Context, a *answer, t target, args jsonval.Value) error {
	edited, faults := arguments.Edit(t.action, args, a.content)
	if len(faults) > 0 {
		return problem.InFields(problem.InvalidContent, "content", faults)
	}
	edited, err := validObject(edited, "the edited arguments", problem.InvalidContent)
	if err != nil {
		return err
	}
	if !slices.Equal(arguments.FileIDs(t.action, edited), arguments.FileIDs(t.action, args)) {
		return problem.New(problem.InvalidContent, "content cannot change the files")
	}
	if jsonval.Same(edited, args) {
		return nil
	}
	cards, err := a.inv.LoadCards(ctx)
	if err != nil {
		return err
	}
	words := arguments.Words(t.action, a.inv.Locale, edited, nil)
	if words.Fault != "" {
		return problem.New(problem.InvalidContent, "content: %s", words.Fault)
	}
	a.reply.Summary = words.Summary()
	shown, redrawn := &cards[len(cards)-1], a.inv.ApprovalCard(t.action, words, arguments.Labels(t.action))
	shown.Title, shown.Body, shown.Label = redrawn.Title, redrawn.Body, redrawn.Label
	if a.reply.Cards, err = a.inv.Values.Keep(ctx, jsonval.Of(cards)); err == nil {
		a.reply.Args, err = a.inv.Values.Keep(ctx, edited)
	}
	return err
}

// answerQuestion closes a form or a link card, and reports whether the token
// has claimed the call that carries the round's answers back.
func (r *responder) answerQuestion(ctx context.Context, inv *records.Handle, reply invocation.Reply, content jsonval.Value, token string) (bool, error) {
	cards, err := inv.CardsOnceClosed(ctx, reply)
	if err != nil {
		return false, err
	}
	var filled jsonval.Value
	if card := &cards[len(cards)-1]; reply.State == invocation.CardAccepted && card.Kind == invocation.Form {
		var fields form.Form
		if card.Fields != nil && json.Unmarshal(card.Fields, &fields) != nil { // a form with no fields may be stored with none
			return false, records.ErrDamaged
		}
		var faults []problem.Field
		if filled, faults = fields.Fill(content); len(faults) > 0 {
			return false, problem.InFields(problem.InvalidContent, "content", faults)
		}
		if reply.Content, err = inv.Values.Keep(ctx, filled); err != nil {
			return false, err
		}
		card.Content = filled
	}
	next, err := r.afterQuestion(ctx, inv, cards, reply.State, filled, token)
	if err != nil {
		return false, err
	}
	return inv.Claim(ctx, invocation.Run, token, invocation.Answer(inv.LastCard(), reply, r.records.Now(), next))
}

func (r *responder) afterQuestion(ctx context.Context, inv *records.Handle, cards []invocation.Card, state invocation.CardState, content jsonval.Value, token string) (invocation.Stage, error) {
	if inv.Held() {
		return invocation.ToHeldCall, nil
	}
	round, err := roundWith(ctx, inv, state.Reply(content))
	if err != nil {
		return nil, err
	}
	t, err := r.targets.ofStep(ctx, inv, invocation.Run)
	if err != nil || state == invocation.CardCancelled || len(round.Resume.Answers) == len(round.Questions) {
		return toRun(inv, token), nil // the call meets the same error, and records it
	}
	opening, err := openQuestion(ctx, inv, t, cards, round)
	return invocation.ToCard(opening), err
}
