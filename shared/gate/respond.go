package gate

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/block"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const maxReasonLength = 1000

// Response is the user's answer to a card.
type Response struct {
	Action  string        `json:"action"`
	Content jsonval.Value `json:"content"`
	Reason  string        `json:"reason"`
}

// PanelReply is all that a panel learns from answering a card.
type PanelReply struct {
	Card block.Block `json:"card"`
}

// Respond answers one card. It returns an *Invocation, or to a panel a PanelReply.
func (g *Gate) Respond(ctx context.Context, viewer Viewer, cardID string, response Response) (any, error) {
	e, id, err := g.cardFor(ctx, viewer, cardID)
	if err != nil {
		return nil, err
	}
	reply, err := response.reply(viewer, id.Name.Kind())
	if err != nil {
		return nil, err
	}
	ctx, cancel := detach(ctx)
	defer cancel()

	a := answering{entry: e, viewer: viewer, id: id, reply: reply, content: response.Content, token: newToken()}
	won, err := a.answer(ctx)
	switch {
	case err != nil:
	case won:
		err = e.perform(ctx, attempt{side: invocation.Run, token: a.token})
	case a.authorizeURL == "":
		err = a.verdict(ctx)
	}
	if err != nil {
		return nil, err
	}
	if viewer.Kind == auth.Panel {
		card, err := e.card(ctx, viewer, id.Name)
		return PanelReply{card}, err
	}
	view, err := e.view(ctx, viewer)
	if err == nil {
		view.AuthorizeURL = a.authorizeURL
	}
	return view, err
}

func (r *Response) reply(viewer Viewer, kind invocation.CardKind) (reply invocation.Reply, err error) {
	reply = invocation.Reply{By: viewer.actor(), PanelApp: viewer.App, PanelInstance: viewer.AppInstance, Reason: strings.TrimSpace(r.Reason)}
	switch r.Action {
	case "accept":
		reply.State, reply.Reason = invocation.CardAccepted, ""
	case "decline":
		reply.State, r.Content = invocation.CardDeclined, nil
	case "cancel":
		reply.State, r.Content = invocation.CardCancelled, nil
	default:
		return reply, problem.New(problem.InvalidRequest, `action must be "accept", "decline" or "cancel"`)
	}
	if kind == "" {
		return reply, errNotFound
	}
	if utf8.RuneCountInString(reply.Reason) > maxReasonLength {
		return reply, problem.New(problem.InvalidRequest, "reason is over the limit of %d characters", maxReasonLength)
	}
	r.Content, err = tidyObject(r.Content, "content", problem.InvalidContent)
	if len(r.Content) > len("{}") && !kind.Own() {
		reply.Digest = store.Digest(string(jsonval.Canonical(r.Content)))
	}
	return reply, err
}

// answering is one response on its way to one card.
type answering struct {
	*entry
	viewer       Viewer
	id           invocation.CardID
	reply        invocation.Reply
	content      jsonval.Value
	token        string
	authorizeURL string // set where accepting starts a flow, and leaves the card open
}

// answer tries to close the card, and reports whether the token has claimed the run.
func (a *answering) answer(ctx context.Context) (bool, error) {
	kind, accepted := a.id.Name.Kind(), a.reply.State == invocation.CardAccepted
	switch { // the common answers need no read first
	case !accepted && !kind.Question():
		return a.close(ctx, invocation.ToUnsent(invocation.Declined))
	case kind.Approves() && a.reply.Digest == "":
		return a.approve(ctx)
	}
	if err := a.read(ctx); err != nil || a.hiddenFrom(a.viewer) || !a.open() {
		return false, err
	}
	switch kind {
	case invocation.Connect:
		return a.connect(ctx)
	case invocation.Consent:
		return a.consent(ctx)
	case invocation.Link, invocation.Form:
		if kind == invocation.Link && a.viewer.Kind == auth.Panel {
			return false, problem.New(problem.Forbidden, "only the user is shown a link, so only the user can answer its card")
		}
		return a.answerQuestion(ctx, a.reply, a.content, a.token)
	default:
		return a.approveEdited(ctx)
	}
}

func (a *answering) open() bool {
	return a.Run.State == invocation.Waiting && a.Card == a.id.Name && a.gate.Now().Before(a.CardExpiresAt)
}

func (a *answering) close(ctx context.Context, next invocation.Stage) (bool, error) {
	return a.claim(ctx, invocation.Run, a.token, invocation.Answer(a.id, a.reply, a.gate.Now(), next))
}

func (a *answering) approve(ctx context.Context) (bool, error) {
	if a.id.Name.Kind() == invocation.QueuedApproval {
		return a.close(ctx, invocation.ToReady)
	}
	return a.close(ctx, invocation.ToRunning(a.token))
}

// closeUnsent takes an accept for an action that has gone or moved, and ends it there.
func (a *answering) closeUnsent(ctx context.Context, why error) (bool, error) {
	return a.close(ctx, invocation.ToFailed(a.unsent(ctx, why, false)))
}

// approveEdited allows no run whose edits it could not check: the action might
// be back by the time of the call, and would get the arguments that the user changed.
func (a *answering) approveEdited(ctx context.Context) (bool, error) {
	t, args, err := a.stepArgs(ctx, invocation.Run)
	if problem.As(err) != nil {
		return a.closeUnsent(ctx, err)
	}
	if err == nil {
		err = a.edit(ctx, t, args)
	}
	if err != nil {
		return false, err
	}
	return a.approve(ctx)
}

// edit puts the user's changes in the reply, checked, with the card redrawn to say them.
func (a *answering) edit(ctx context.Context, t target, args jsonval.Value) error {
	edited, faults := t.action.Edit(args, a.content)
	if len(faults) > 0 {
		return problem.InFields(problem.InvalidContent, "content", faults)
	}
	edited, err := tidyObject(edited, "the edited arguments", problem.InvalidContent)
	if err != nil {
		return err
	}
	if !slices.Equal(t.action.FileIDs(edited), t.action.FileIDs(args)) {
		return problem.New(problem.InvalidContent, "content cannot change the files")
	}
	if slices.Equal(jsonval.Canonical(edited), jsonval.Canonical(args)) {
		return nil
	}
	cards, err := a.cards(ctx)
	if err != nil {
		return err
	}
	words := a.Words(t.action, edited, nil)
	if words.Fault != "" {
		return problem.New(problem.InvalidContent, "content: %s", words.Fault)
	}
	a.reply.Summary = words.Summary()
	shown, redrawn := &cards[len(cards)-1], a.ApprovalCard(t.action, words)
	shown.Title, shown.Body, shown.Label = redrawn.Title, redrawn.Body, redrawn.Label
	if a.reply.Cards, err = a.keep(ctx, jsonval.Of(cards)); err == nil {
		a.reply.Args, err = a.keep(ctx, edited)
	}
	return err
}

// verdict accepts a response that won no claim if the card has that very answer,
// from this request or an earlier one.
func (a *answering) verdict(ctx context.Context) error {
	if a.hiddenFrom(a.viewer) {
		return errNotFound
	}
	if err := a.settle(ctx); err != nil {
		return err
	}
	cards, err := a.cards(ctx)
	if err != nil {
		return err
	}
	n, kind := a.id.Name.Split()
	if n > len(cards) || cards[n-1].Kind != kind {
		return errNotFound
	}
	switch card := cards[n-1]; {
	case card.State == a.reply.State && card.AnswerDigest == a.reply.Digest:
		return nil
	case card.State == invocation.CardExpired:
		return problem.New(problem.CardExpired, "this card has expired")
	case card.State == invocation.CardOpen:
		return problem.New(problem.Unavailable, "this card has only just opened; answer it again")
	default:
		return problem.New(problem.AlreadyAnswered, "this card has already been %s", card.State)
	}
}
