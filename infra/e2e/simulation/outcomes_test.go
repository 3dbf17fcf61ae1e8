package simulation

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate/view"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// change is a write, seen from the side whose state it changed.
type change struct {
	*write
	side     invocation.Side
	from, to *invocation.Step
}

func (s *subject) changes() (all []change) {
	for _, w := range s.writes {
		for _, side := range []invocation.Side{run, undo} {
			if from, to := w.before.Step(side), w.after.Step(side); from.State != to.State {
				all = append(all, change{w, side, from, to})
			}
		}
	}
	return all
}

// onlyReads reports whether the step changes nothing, so that failed is true of it whatever the app did.
func (s *subject) onlyReads(c change) bool {
	return s.policy == "read" && c.side == run && c.after.Risk == manifest.Read
}

func outcomesAreTrue(s *subject) error {
	for _, c := range s.changes() {
		if c.to.State == invocation.Unknown && s.onlyReads(c) {
			return fmt.Errorf("%s left a read unknown", c.by.name)
		}
		for _, one := range s.sent(c.side) {
			if c.to.State != invocation.Failed || s.onlyReads(c) {
				break
			}
			if one.attempt <= c.to.Attempt && !s.ruledOut(one) {
				return fmt.Errorf("the %s is failed, and of attempt %d the app %s", c.side, one.attempt, one.verdict)
			}
			if one.attempt > c.to.Attempt && slices.ContainsFunc(s.sends, func(old *send) bool { return old.attempt <= c.to.Attempt && old.key == one.key }) {
				return fmt.Errorf("%s used the key of an attempt that failed", one.by.name)
			}
		}
		if r := c.by.request; c.to.State == invocation.Done && r != nil && r.send != nil {
			if s.failureStands(r.send, c.at) {
				return fmt.Errorf("%s overturned the first report of its claim", c.by.name)
			}
		} else if c.to.State == invocation.Done && !slices.ContainsFunc(s.sent(c.side), func(one *send) bool { return one.verdict.happened() }) {
			return fmt.Errorf("the %s is done, and never happened", c.side)
		}
	}
	return nil
}

// failureStands reports whether a device's report of failure was stored before a moment.
func (s *subject) failureStands(on *send, before int) bool {
	return slices.ContainsFunc(s.writes, func(w *write) bool {
		r := w.by.request
		return w.at < before && r != nil && r.send == on && r.status == call.Failed
	})
}

func (s *subject) toldFailed(on *send) bool {
	return slices.ContainsFunc(s.requests, func(r *request) bool { return r.send == on && r.status == call.Failed && r.reply != nil })
}

// mayFollow reports whether a step that was seen in one state may end in another.
func mayFollow(side invocation.Side, seen, later invocation.State) bool {
	switch seen {
	case invocation.Done, invocation.Declined, invocation.Expired, invocation.Withdrawn:
		return later == seen
	case invocation.Failed: // an admin's word gives way to the app's
		return side == undo || later == seen || later == invocation.Done
	default:
		return true
	}
}

func outcomesAreKept(s *subject) error {
	if s.unread != nil {
		return s.unread
	}
	for _, c := range s.changes() {
		if !mayFollow(c.side, c.from.State, c.to.State) || c.to.State == invocation.Available && c.from.State != "" {
			return fmt.Errorf("%s took the %s from %s to %s", c.by.name, c.side, c.from.State, c.to.State)
		}
	}
	for _, w := range s.writes {
		if r := w.before; r.Run.State == invocation.Done && r.CollectAt.IsZero() && r.Result != w.after.Result {
			return fmt.Errorf("%s replaced the result", w.by.name)
		}
	}
	for _, one := range s.sends {
		const shortOutage = 5 // calls
		if p := one.by; one.token == "" && one.verdict == does && !p.dead && p.failures < shortOutage && s.record.Step(one.side).State != invocation.Done {
			return fmt.Errorf("the app told %s that the %s was done", p.name, one.side)
		}
	}
	var broken []error
	for _, r := range where(s.requests, func(r *request) bool { return r.reply != nil }) {
		broken = append(broken, s.replyHolds(r))
	}
	return errors.Join(broken...)
}

// replyHolds checks that what a caller was told is still so at the end.
func (s *subject) replyHolds(r *request) error {
	view, _ := r.reply.(*view.Invocation)
	status, _ := r.reply.(invocation.UndoStatus)
	cardState := map[string]string{"accept": "accepted", "decline": "declined", "cancel": "cancelled"}[r.verb]
	holds := true
	switch {
	case view != nil && !mayFollow(run, view.State, s.last.view.State):
		holds = false
	case view != nil && view.State == invocation.Done && view.Result != nil:
		holds = slices.Equal(jsonval.Get(view.Result, "send"), jsonval.Get(s.last.view.Result, "send"))
	case status.State == "undone":
		holds = s.record.Undo.State == invocation.Done
	}
	switch {
	case r.card != nil && (view == nil || view.AuthorizeURL == ""):
		holds = holds && s.last.cards[r.card.ID] == cardState
	case r.status == call.Done && !s.toldFailed(r.send):
		holds = holds && s.record.Step(r.send.side).State == invocation.Done
	}
	if !holds {
		return fmt.Errorf("what %s was told is no longer so", r.by.name)
	}
	return nil
}

// writesLandOnce holds every guard to failing on a second copy of its own write.
func writesLandOnce(s *subject) error {
	for i, w := range s.writes {
		if slices.ContainsFunc(s.writes[:i], func(earlier *write) bool { return &earlier.Set[0] == &w.Set[0] }) {
			return fmt.Errorf("%s's %s landed again", w.by.name, w.Name)
		}
	}
	return nil
}
