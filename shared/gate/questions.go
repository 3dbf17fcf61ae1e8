package gate

import (
	"context"
	"maps"
	"net/url"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/form"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// The limits on what an app may ask in one call.
const (
	maxRounds           = 10
	maxQuestionsInRound = 10
	maxQuestionBytes    = 64 << 10
	maxMessageLength    = 4000
	// maxCardsBytes keeps a reply that holds every card well under Lambda's 6 MB.
	maxCardsBytes = 768 << 10
)

var errTooManyRounds = refuse(call.Invalid, "the app asked more than %d rounds of questions", maxRounds)

func questionCard(q call.Question) (invocation.Card, error) {
	card := invocation.Card{Kind: invocation.Form}
	card.Title, card.Body = form.Heading(clip.To(q.Message, maxMessageLength))
	if len(q.Schema)+len(q.URL) > maxQuestionBytes {
		return card, refuse(call.Invalid, "the app's question is over the limit of %d KB", maxQuestionBytes>>10)
	}
	if q.URL != "" {
		link, err := url.Parse(q.URL)
		if err != nil || link.Host == "" || link.User != nil || link.Scheme != "https" && link.Scheme != "http" {
			return card, refuse(call.Invalid, "the app's link is not a plain web address")
		}
		card.Kind, card.URL = invocation.Link, q.URL
		return card, nil
	}
	var err error
	if card.Fields, err = form.Parse(q.Schema); err != nil {
		return card, refuse(call.Invalid, "the app's form cannot be shown: %v", err)
	}
	return card, nil
}

// canShow refuses questions that cannot follow the earlier cards.
func canShow(earlier []invocation.Card, questions ...call.Question) error {
	size := len(jsonval.Of(earlier))
	for _, q := range questions {
		card, err := questionCard(q)
		if err != nil {
			return err
		}
		if size += len(jsonval.Of(card)); size > maxCardsBytes {
			return refuse(call.Invalid, "the app's questions are over the limit of %d KB in all", maxCardsBytes>>10)
		}
	}
	return nil
}

// openRound shows the first of the questions with which the app ended its call.
// Nothing runs while the person thinks.
func (e *entry) openRound(ctx context.Context, t target, earlier []invocation.Card, asked call.Outcome) (invocation.Opening, error) {
	last, err := decoded[invocation.Round](ctx, e, e.Round)
	switch {
	case err != nil:
		return invocation.Opening{}, err
	case last.Number >= maxRounds:
		return invocation.Opening{}, errTooManyRounds
	case len(asked.Questions) == 0 || len(asked.Questions) > maxQuestionsInRound:
		return invocation.Opening{}, refuse(call.Invalid, "the app asked %d questions at once, and 1 to %d can be shown", len(asked.Questions), maxQuestionsInRound)
	}
	if err := canShow(earlier, asked.Questions...); err != nil { // all of them, so that nobody answers the first in vain
		return invocation.Opening{}, err
	}
	round := invocation.Round{Number: last.Number + 1, Questions: asked.Questions, Resume: call.Resume{State: asked.State}}
	return e.openQuestion(ctx, t, earlier, round)
}

func (e *entry) openQuestion(ctx context.Context, t target, earlier []invocation.Card, round invocation.Round) (invocation.Opening, error) {
	card, err := questionCard(round.Questions[len(round.Resume.Answers)])
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := e.opening(ctx, earlier, card, t.action.CardTimeout())
	if err == nil {
		opening.Round, err = e.keep(ctx, jsonval.Of(round))
	}
	return opening, err
}

// askAgain opens a copy of the form whose answer could not be delivered, with that answer in it.
func (e *entry) askAgain(ctx context.Context, t target, earlier []invocation.Card) (invocation.Opening, error) {
	again := earlier[len(earlier)-1]
	again.State, again.AnswerDigest, again.Repeats = "", "", true
	if len(jsonval.Of(earlier))+len(jsonval.Of(again)) > maxCardsBytes {
		return invocation.Opening{}, refuse(call.Unreachable, "%s could not be reached, so the answer was not sent", t.app.Name)
	}
	return e.opening(ctx, earlier, again, t.action.CardTimeout())
}

// answerQuestion closes a form or a link card, and reports whether the token
// has claimed the call that carries the round's answers back.
func (e *entry) answerQuestion(ctx context.Context, reply invocation.Reply, content jsonval.Value, token string) (bool, error) {
	cards, err := e.cardsOnceClosed(ctx, reply)
	if err != nil {
		return false, err
	}
	var filled jsonval.Value
	if card := &cards[len(cards)-1]; reply.State == invocation.CardAccepted && card.Kind == invocation.Form {
		var faults []problem.Field
		if filled, faults = card.Fields.Fill(content); len(faults) > 0 {
			return false, problem.InFields(problem.InvalidContent, "content", faults)
		}
		if reply.Content, err = e.keep(ctx, filled); err != nil {
			return false, err
		}
		card.Content = filled
	}
	next, err := e.afterQuestion(ctx, cards, reply.State, filled, token)
	if err != nil {
		return false, err
	}
	return e.claim(ctx, invocation.Run, token, invocation.Answer(e.LastCard(), reply, e.gate.Now(), next))
}

func (e *entry) afterQuestion(ctx context.Context, cards []invocation.Card, state invocation.CardState, content jsonval.Value, token string) (invocation.Stage, error) {
	if e.Held() {
		return invocation.ToHeldCall, nil
	}
	round, err := e.roundWith(ctx, state.Reply(content))
	if err != nil {
		return nil, err
	}
	t, err := e.target(ctx, invocation.Run)
	if err != nil || state == invocation.CardCancelled || len(round.Resume.Answers) == len(round.Questions) {
		return e.toRun(token), nil // the call meets the same error, and records it
	}
	opening, err := e.openQuestion(ctx, t, cards, round)
	return invocation.ToCard(opening), err
}

// roundWith returns the round with an answer to the question on the last card.
func (e *entry) roundWith(ctx context.Context, answer call.Answer) (invocation.Round, error) {
	round, err := decoded[invocation.Round](ctx, e, e.Round)
	if err != nil {
		return round, err
	}
	answers := map[string]call.Answer{round.Questions[len(round.Resume.Answers)].Key: answer}
	maps.Copy(answers, round.Resume.Answers)
	round.Resume.Answers = answers
	return round, nil
}

// resume returns the answers that a parked call goes on with, or nil for a first
// call. Questions that the user never got to are cancelled.
func (e *entry) resume(ctx context.Context) (*call.Resume, error) {
	if e.Round == "" {
		return nil, nil // there is nothing to resume
	}
	answer, err := e.lastAnswer(ctx)
	if err != nil {
		return nil, err
	}
	round, err := e.roundWith(ctx, answer)
	if err != nil {
		return nil, err
	}
	for _, skipped := range round.Questions[len(round.Resume.Answers):] {
		round.Resume.Answers[skipped.Key] = invocation.CardCancelled.Reply(nil)
	}
	return &round.Resume, nil
}

func (e *entry) lastAnswer(ctx context.Context) (call.Answer, error) {
	content, err := e.load(ctx, e.Content)
	return e.Answer.Reply(content), err
}
