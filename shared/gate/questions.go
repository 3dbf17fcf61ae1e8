package gate

import (
	"context"
	"maps"
	"net/url"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/form"
	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text"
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

var errTooManyRounds = refuse(invocation.Invalid, "the app asked more than %d rounds of questions", maxRounds)

func questionCard(q invocation.Question) (invocation.Card, error) {
	card := invocation.Card{Kind: invocation.Form}
	card.Title, card.Body = form.Heading(text.Clip(q.Message, maxMessageLength))
	if len(q.Schema)+len(q.URL) > maxQuestionBytes {
		return card, refuse(invocation.Invalid, "the app's question is over the limit of %d KB", maxQuestionBytes>>10)
	}
	if q.URL != "" {
		link, err := url.Parse(q.URL)
		if err != nil || link.Host == "" || link.User != nil || link.Scheme != "https" && link.Scheme != "http" {
			return card, refuse(invocation.Invalid, "the app's link is not a plain web address")
		}
		card.Kind, card.URL = invocation.Link, q.URL
		return card, nil
	}
	fields, err := form.Parse(q.Schema)
	if err != nil {
		return card, refuse(invocation.Invalid, "the app's form cannot be shown: %v", err)
	}
	card.Fields = jsonval.Of(fields)
	return card, nil
}

// canShow refuses questions that cannot follow the earlier cards.
func canShow(earlier []invocation.Card, questions ...invocation.Question) error {
	size := len(jsonval.Of(earlier))
	for _, q := range questions {
		card, err := questionCard(q)
		if err != nil {
			return err
		}
		if size += len(jsonval.Of(card)); size > maxCardsBytes {
			return refuse(invocation.Invalid, "the app's questions are over the limit of %d KB in all", maxCardsBytes>>10)
		}
	}
	return nil
}

// openRound shows the first of the questions with which the app ended its call.
// Nothing runs while the person thinks.
func openRound(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, asked call.Outcome) (invocation.Opening, error) {
	last, err := records.Decode[invocation.Round](ctx, inv.Values, inv.Round)
	switch {
	case err != nil:
		return invocation.Opening{}, err
	case last.Number >= maxRounds:
		return invocation.Opening{}, errTooManyRounds
	case len(asked.Questions) == 0 || len(asked.Questions) > maxQuestionsInRound:
		return invocation.Opening{}, refuse(invocation.Invalid, "the app asked %d questions at once, and 1 to %d can be shown", len(asked.Questions), maxQuestionsInRound)
	}
	if err := canShow(earlier, asked.Questions...); err != nil { // all of them, so that nobody answers the first in vain
		return invocation.Opening{}, err
	}
	round := invocation.Round{Number: last.Number + 1, Questions: asked.Questions, Resume: invocation.Resume{State: asked.State}}
	return openQuestion(ctx, inv, t, earlier, round)
}

func openQuestion(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card, round invocation.Round) (invocation.Opening, error) {
	card, err := questionCard(round.Questions[len(round.Resume.Answers)])
	if err != nil {
		return invocation.Opening{}, err
	}
	opening, err := inv.NextCard(ctx, earlier, card, t.action.CardTimeout())
	if err == nil {
		opening.Round, err = inv.Values.Keep(ctx, jsonval.Of(round))
	}
	return opening, err
}

// askAgain opens a copy of the form whose answer could not be delivered, with that answer in it.
func askAgain(ctx context.Context, inv *records.Handle, t target, earlier []invocation.Card) (invocation.Opening, error) {
	again := earlier[len(earlier)-1]
	again.State, again.AnswerDigest, again.Repeats = "", "", true
	if len(jsonval.Of(earlier))+len(jsonval.Of(again)) > maxCardsBytes {
		return invocation.Opening{}, refuse(invocation.Unreachable, "%s could not be reached, so the answer was not sent", t.app.Name)
	}
	return inv.NextCard(ctx, earlier, again, t.action.CardTimeout())
}

// roundWith returns the round with an answer to the question on the last card.
func roundWith(ctx context.Context, inv *records.Handle, answer invocation.QuestionAnswer) (invocation.Round, error) {
	round, err := records.Decode[invocation.Round](ctx, inv.Values, inv.Round)
	if err != nil {
		return round, err
	}
	answers := map[string]invocation.QuestionAnswer{round.Questions[len(round.Resume.Answers)].Key: answer}
	maps.Copy(answers, round.Resume.Answers)
	round.Resume.Answers = answers
	return round, nil
}

// resume returns the answers that a parked call goes on with, or nil for a first
// call. Questions that the user never got to are cancelled.
func resume(ctx context.Context, inv *records.Handle) (*invocation.Resume, error) {
	if inv.Round == "" {
		return nil, nil // there is nothing to resume
	}
	answer, err := lastAnswer(ctx, inv)
	if err != nil {
		return nil, err
	}
	round, err := roundWith(ctx, inv, answer)
	if err != nil {
		return nil, err
	}
	for _, skipped := range round.Questions[len(round.Resume.Answers):] {
		round.Resume.Answers[skipped.Key] = invocation.CardCancelled.Reply(nil)
	}
	return &round.Resume, nil
}

func lastAnswer(ctx context.Context, inv *records.Handle) (invocation.QuestionAnswer, error) {
	content, err := inv.Values.Load(ctx, inv.Content)
	return inv.Answer.Reply(content), err
}
