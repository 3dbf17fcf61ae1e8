package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/clip"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/grounding"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// extrasTimeout bounds everything that stands between an outcome and its write.
	extrasTimeout = 4 * time.Second
	// The line may quote this many of the user's latest invocations, and this much of them.
	earlierInvocations = 50
	earlierBytes       = 8 << 20
)

// succeed records that an attempt was done, and then does what follows from that.
// The target is zero if the action is gone.
func (e *entry) succeed(ctx context.Context, a attempt, number int64, t target, outcome call.Outcome, by invocation.Actor) error {
	success := e.success(ctx, a.side, t, outcome, invocation.Success{By: by, Awaited: a.awaited})
	if err := e.finish(ctx, a, e.Succeed(a.side, number, success, e.gate.Now())); err != nil {
		return err
	}
	if success.NoOffer.Code == call.Invalid && !success.Caveat.Unanswered() {
		e.undoFailed(ctx, t)
	}
	if !success.CollectAt.IsZero() {
		e.collectBriefly(ctx, a.awaited)
	}
	return nil
}

// success works out what follows from a result. It cannot fail: whatever goes
// wrong here, the outcome is still recorded.
func (e *entry) success(ctx context.Context, side invocation.Side, t target, outcome call.Outcome, s invocation.Success) invocation.Success {
	if outcome.Accepted {
		s.Caveat = invocation.Accepted
	}
	if side == invocation.Undo {
		return s
	}
	ctx, cancel := sparing(ctx)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, extrasTimeout)
	defer stop()

	var err error
	result := outcome.Result
	s.Caveat, s.Error = cmp.Or(e.unansweredQuestion(ctx), s.Caveat), outcome.Error
	if len(result) > maxInlineBytes && e.deleted(ctx) {
		return s
	}
	if s.Result, err = e.keep(ctx, result); err != nil {
		s.Error = failureOf(ctx, err).Text
	}
	if s.Result != "" && e.Run.Route.Via != invocation.ViaClient && files.Returned(result) {
		s.CollectAt = e.gate.Now().Add(collectInRequest + invocation.LeaseMargin)
	}
	// A REST API knows nothing of cards, so one in its reply is an echo of the model's words.
	if shown, ok := showcaseOf(result); ok && (t.action == nil || t.action.HTTP == nil) {
		if s.Showcase, err = e.keep(ctx, jsonval.Of(shown)); err != nil {
			logline.Fault(ctx, err)
		}
	}
	if t.action != nil && e.OffersUndo(t.action) {
		if s.Offer, err = e.offer(ctx, t, outcome, s.Caveat); err != nil {
			s.NoOffer = failureOf(ctx, err)
			s.NoOffer.Text = clip.To(s.NoOffer.Text, maxErrorLength)
		}
	}
	return s
}

// deleted reports whether the record has gone with its user, for whom nothing more may be
// stored. It leaves the entry as it is, and takes an outage for no.
func (e *entry) deleted(ctx context.Context) bool {
	_, err := e.gate.Store.Get(ctx, e.ID.Key())
	return errors.Is(err, store.ErrNotFound)
}

// unansweredQuestion is the caveat for a call whose app did not get an answer that it asked for.
func (e *entry) unansweredQuestion(ctx context.Context) invocation.Caveat {
	if !e.Card.Kind().Question() {
		return ""
	}
	cards, err := e.cards(ctx)
	if err != nil {
		logline.Fault(ctx, err)
		cards = []invocation.Card{{Kind: e.Card.Kind(), State: e.Answer}}
	}
	return invocation.CaveatOf(cards...)
}

// line is the model's sentence if its numbers are the apps' own, and if it still
// describes what ran: the model wrote it expecting a plain success. Otherwise it is the manifest's.
func (e *entry) line(ctx context.Context, t target, args, result jsonval.Value, caveat invocation.Caveat) string {
	if e.Say != "" && !e.Edited && caveat == "" {
		if line, ok := grounding.Line(e.Say, e.Locale, result, func() []jsonval.Value { return e.earlierResults(ctx) }); ok {
			return line
		}
	}
	if e.Summary != "" {
		return e.Summary
	}
	preview, _ := e.load(ctx, e.Preview) // already fetched for the call
	return e.Words(t.action, args, preview).Summary()
}

// earlierResults returns as many as it can. One that it misses only costs the
// model its sentence.
func (e *entry) earlierResults(ctx context.Context) (results []jsonval.Value) {
	if e.Conversation == "" {
		return nil
	}
	query := invocation.Latest(e.ID.Owner())
	query.Limit, query.Filter = earlierInvocations+1, store.Guard{store.Conversation.Is(e.Conversation)} // this one is among them
	page, err := e.gate.Store.Query(ctx, query)
	if err != nil {
		logline.Fault(ctx, err)
	}
	size := 0
	for _, item := range page.Items {
		other := entry{gate: e.gate}
		if other.take(item) != nil || other.Run.State != invocation.Done {
			continue
		}
		if result, err := other.load(ctx, other.Result); err == nil && result != nil {
			results = append(results, result)
			if size += len(result); size > earlierBytes {
				break
			}
		}
	}
	return results
}
