package simulation

import (
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
)

// An arrival begins a request or a job, or returns nil if there can be none.
type arrival func(*world, *subject) *process

var (
	anInvoke    arrival = (*world).invoke
	anAnswer    arrival = (*world).answerAny
	aWithdrawal arrival = (*world).withdraw
	aSignIn     arrival = (*world).signInAny
	aClaim      arrival = (*world).claim
	aReport     arrival = (*world).reportAny
	aTap        arrival = (*world).tapAny
	anAdmin     arrival = (*world).resolveAny
	aRead       arrival = (*world).read
	aList       arrival = (*world).list
	aJob        arrival = func(w *world, _ *subject) *process { return w.anyJob() }
	aWait       arrival = func(w *world, s *subject) *process { w.moveClock(s); return nil }

	anyArrival = []arrival{anInvoke, anAnswer, aWithdrawal, aSignIn, aClaim, aReport, aTap, anAdmin, aRead, aList, aJob}
	// suitable arrivals move on a step in that state. One that is listed twice is twice as likely.
	suitable = map[invocation.State][]arrival{
		"":                   {anInvoke},
		invocation.Waiting:   {anAnswer, anAnswer, anAnswer, anAnswer, anAnswer, anAnswer, aSignIn, aJob},
		invocation.Ready:     {aClaim, aClaim, aJob, aJob, aJob},
		invocation.Running:   {aReport, aReport, aReport, aRead, aJob, aWait},
		invocation.Unknown:   {anInvoke, anInvoke, aTap, aTap, aReport, anAdmin},
		invocation.Available: {aTap},
		invocation.Failed:    {aTap},
	}
)

func (w *world) arrive(s *subject) *process {
	choices := suitable[s.record.Step(s.record.PendingSide()).State]
	if choices == nil || w.chance(0.25) {
		choices = anyArrival
	}
	return pick(w, choices...)(w, s)
}

func (w *world) answerAny(s *subject) *process {
	if len(s.cards) == 0 {
		return nil
	}
	latest := s.cards[len(s.cards)-1]
	return w.answer(s, pick(w, latest, latest, latest, pick(w, s.cards...)),
		pick(w, asUser, asUser, asUser, asUser, asPanel, pick(w, asForeignPanel, asDeletedAppsPanel)),
		pick(w, "accept", "accept", "accept", "accept", pick(w, "accept", "decline", "cancel")),
		pick(w, 0, 0, 0, 0, 2, 3, -1))
}

func (w *world) signInAny(s *subject) *process {
	if s.needs != "account" {
		return nil
	}
	return w.signIn(s)
}

func (w *world) tapAny(s *subject) *process {
	return w.tap(s, pick(w, 0, 1, s.record.Undo.Attempt, s.record.Undo.Attempt))
}

func (w *world) resolveAny(s *subject) *process {
	if s.record.Step(s.record.PendingSide()).State != invocation.Unknown {
		return nil
	}
	return w.resolve(s)
}

// reportAny tells the truth, but for a device that takes back a failure.
func (w *world) reportAny(s *subject) *process {
	handouts := where(s.sends, func(one *send) bool { return one.token != "" })
	if len(handouts) == 0 {
		return w.anyJob()
	}
	on := pick(w, handouts[len(handouts)-1], pick(w, handouts...))
	if s.toldFailed(on) && w.chance(0.5) {
		return w.report(s, on, call.Done)
	}
	return w.report(s, on, on.verdict.truthfully())
}
