package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/invocation/block"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// guarantees are what must hold of every history. They restate the rules with
// figures of their own, in terms of requests, replies, sends and stored states.
var guarantees = []struct {
	name  string
	check func(*subject) error
}{
	{"no run without its tap", runsAreAllowed},
	{"no answer that the user did not give", answersAreTheUsers},
	{"no second run", neverTwice},
	{"one app and one account", sendsGoToOnePlace},
	{"no tap is lost to an outage", tapsAreKept},
	{"no undo after the window", undosAreTapped},
	{"nothing was sent is true", unsentIsTrue},
	{"outcomes are true", outcomesAreTrue},
	{"outcomes are kept", outcomesAreKept},
	{"deadlines are kept", deadlinesAreKept},
	{"nothing stays stuck", nothingIsStuck},
	{"no write lands twice", writesLandOnce},
}

const window = 10 * time.Minute // to tap Undo, to claim what is ready, and to try a run again

// violation returns the first guarantee that the history breaks.
func (w *world) violation() error {
	for _, guarantee := range guarantees {
		for _, s := range w.subjects {
			if err := guarantee.check(s); err != nil {
				return fmt.Errorf("%s: %s: %w", guarantee.name, s.proposal.Key, err)
			}
		}
	}
	if w.endless {
		return fmt.Errorf("nothing stays stuck: %d jobs are still queued", len(w.queue))
	}
	return nil
}

// mayHaveSeenOtherThan reports whether the process ran under a readable manifest other than this one.
func (p *process) mayHaveSeenOtherThan(v version) bool {
	return slices.ContainsFunc(p.versions, func(seen version) bool { return seen != v && seen != off && seen != unread })
}

// answered returns the answers that may have closed a card before a moment.
func (s *subject) answered(before int, verbs ...string) []*request {
	return where(s.asked(verbs...), func(r *request) bool {
		return r.begun < before && !r.foreign && r.clock.Before(r.card.Props.ExpiresAt)
	})
}

func runsAreAllowed(s *subject) error {
	for _, one := range s.sent(run) {
		n := string(jsonval.Get(one.args, "n"))
		tapped := slices.ContainsFunc(s.answered(one.at, "accept"), func(r *request) bool {
			return r.card.Type == block.ConfirmCard && n == fmt.Sprint(cmp.Or(r.edit, 1))
		})
		asked := slices.ContainsFunc(s.cards, func(c *card) bool { return c.Type == block.ConfirmCard && c.shown < one.at })
		if !tapped && (asked || n != "1" || s.policy != "read" && s.wokenByAnother() || !s.runsAtOnce() || !one.by.mayHaveSeenOtherThan(strict)) {
			return fmt.Errorf("%s sent it with n = %s, which nobody approved", one.by.name, n)
		}
		if proposed := s.writes[0].by.versions[0].url(); one.token == "" && one.url != proposed {
			return fmt.Errorf("%s sent it to %s, and it was proposed for %s", one.by.name, one.url, proposed)
		}
	}
	return nil
}

// wokenByAnother reports whether a tap on another call's card closed the last of this call's
// cards for an account or a consent. An earlier one was followed by another, after a revocation.
func (s *subject) wokenByAnother() bool {
	answers := where(s.writes, func(w *write) bool { return w.Name == "Answer" && w.before.Card.Kind().HiddenFromPanels() })
	return len(answers) > 0 && !slices.Contains(s.requests, answers[len(answers)-1].by.request)
}

func sendsGoToOnePlace(s *subject) error {
	for _, one := range where(s.sends, func(one *send) bool { return one.token == "" }) {
		if proposed := s.writes[0].by.versions[0].name(); one.app != proposed {
			return fmt.Errorf("%s sent it to %s, and it was proposed for %s", one.by.name, one.app, proposed)
		}
		if first := s.sends[0]; one.side == run && one.account != first.account {
			return fmt.Errorf("%s sent it with the %s, after the %s", one.by.name, one.account, first.account)
		}
	}
	return nil
}

// tapsAreKept lets an approved run that nothing has reached fail for an outage only when its time is up.
func tapsAreKept(s *subject) error {
	for _, c := range s.changes() {
		outage := c.to.Code == invocation.Unavailable || c.to.Code == invocation.Unreachable
		if c.side != run || c.to.State != invocation.Failed || !outage || !c.after.Approved || len(s.sends) > 0 || c.after.Risk == manifest.Destructive && s.policy != "previewed" {
			continue
		}
		if waited := c.clock.Sub(s.allowedBy(run, c.to.Attempt).clock); waited < window-time.Second {
			return fmt.Errorf("%s gave up after %s: %s", c.by.name, waited, c.to.Error)
		}
	}
	return nil
}

// allowedBy returns the write that allowed an attempt. A postponed one lives on the earlier one's.
func (s *subject) allowedBy(side invocation.Side, attempt int64) *write {
	allowed := s.writes[slices.IndexFunc(s.writes, func(w *write) bool { return w.after.Step(side).Attempt == attempt })]
	if allowed.Name == "Postpone" {
		return s.allowedBy(side, attempt-1)
	}
	return allowed
}

func (s *subject) runsAtOnce() bool {
	return s.policy == "read" && s.needs != "file" || s.policy == "undoable" && s.drawsLine && len(s.proposal.Offered) > 0
}

func answersAreTheUsers(s *subject) error {
	for _, one := range s.sends {
		for question, answer := range one.answers {
			given := slices.ContainsFunc(s.answered(s.last.at, answer.Action), func(r *request) bool {
				return r.card.Props.Title == question &&
					(r.verb != "accept" || r.card.Type == block.LinkCard || string(answer.Content) == string(r.formContent()))
			})
			if !given && answer.Action != "cancel" {
				return fmt.Errorf("the app got %s %s for %q", answer.Action, answer.Content, question)
			}
		}
	}
	return nil
}

func neverTwice(s *subject) error {
	for _, first := range s.sends {
		for _, second := range s.sent(first.side) {
			if why := s.notPermitted(first, second); first != second && first.attempt <= second.attempt && why != "" {
				return fmt.Errorf("%s and %s both sent the %s: %s", first.by.name, second.by.name, first.side, why)
			}
		}
	}
	fresh := where(s.sent(run), func(one *send) bool { return one.resumes == "" })
	if invokes := where(s.requests, func(r *request) bool { return r.verb == "invoke" }); len(fresh) > len(invokes) {
		return fmt.Errorf("%d invokes made %d runs", len(invokes), len(fresh))
	}
	return nil
}

// notPermitted says what is wrong with a later attempt that follows the first.
func (s *subject) notPermitted(first, second *send) string {
	idempotent := s.idempotent && second.by.mayHaveSeenOtherThan(forgetful)
	informed := slices.ContainsFunc(s.asked("undo"), func(r *request) bool { return r.retry == s.allowedBy(second.side, second.attempt).after.Undo.Attempt-1 })
	switch {
	case first.attempt == second.attempt:
		return "under one claim"
	case second.resumes != "" && second.resumes == first.resumes:
		return "with one state"
	case first.side == undo && s.ruledOut(first):
		return ""
	case first.key != second.key:
		return "under two keys"
	case second.resumes == "" && !idempotent && (first.side == run || !informed):
		return "it is not idempotent, and the user did not ask"
	default:
		return ""
	}
}

// ruledOut reports whether the app or the admin has said that a send had no effect.
func (s *subject) ruledOut(one *send) bool {
	return one.verdict.harmless() || slices.ContainsFunc(s.requests, func(r *request) bool {
		return r.refutes.side == one.side && r.refutes.attempt >= one.attempt
	})
}

func undosAreTapped(s *subject) error {
	done := slices.IndexFunc(s.writes, func(w *write) bool { return w.after.Run.State == invocation.Done })
	for i, one := range s.sent(undo) {
		taps := where(s.asked("undo"), func(r *request) bool {
			return done >= 0 && r.begun < one.at && r.clock.Before(s.writes[done].clock.Add(window))
		})
		if len(taps) <= i {
			return fmt.Errorf("%s sent undo number %d, after %d taps in the window", one.by.name, i+1, len(taps))
		}
		undone := string(jsonval.Get(one.args, "send"))
		if kept := string(jsonval.Get(s.last.view.Result, "send")); undone != kept && s.last.view.Error == "" {
			return fmt.Errorf("the inverse took back send %s, and the result is of send %s", undone, kept)
		}
	}
	return nil
}

func unsentIsTrue(s *subject) error {
	for _, w := range s.writes {
		said, state := strings.ToLower(w.after.Message(nil, nil)), w.after.Run.State
		never := state == invocation.Declined || state == invocation.Expired || state == invocation.Withdrawn || strings.Contains(said, "nothing was sent")
		notYet := strings.Contains(said, "nothing has been sent") || strings.Contains(said, "was not sent.")
		for _, one := range s.sent(run) {
			if never || notYet && one.attempt <= w.after.Run.Attempt {
				return fmt.Errorf("%s sent it, and the agent could be told %q", one.by.name, said)
			}
		}
		if state == invocation.Declined && len(s.answered(w.at, "decline", "cancel")) == 0 || state == invocation.Withdrawn && len(s.asked("withdraw")) == 0 {
			return fmt.Errorf("it is %s, which nobody asked for", state)
		}
	}
	return nil
}
