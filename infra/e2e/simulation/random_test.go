package simulation

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	eventsPerHistory = 300
	mostSubjects     = 5
	mostAtOnce       = 6
	mostSkew         = 30 * time.Second
)

// weather is how likely each kind of trouble is at each turn. Every history has
// its own, since a rare fault hides behind a common one.
type weather struct {
	fault, writeFault, crash, cutOff, stall, skew, clock, change, crowd float64
}

// history runs the history of a seed to its end.
func history(seed uint64, o options) *world {
	w := newWorld(seed, o)
	rate := func(most float64) float64 { return most * pick(w, 0, 0.3, 1) }
	today := weather{
		fault: rate(0.15), writeFault: rate(0.5), crash: rate(0.02), cutOff: rate(0.03), stall: rate(0.06),
		skew: rate(0.5), clock: rate(0.04), change: rate(0.05), crowd: 0.02 + rate(0.2),
	}
	w.habit = pick(w, verdicts...)
	if w.chance(0.5) {
		w.table.Put(w.account)
	}
	for range eventsPerHistory {
		if len(w.subjects) == 0 || len(w.subjects) < mostSubjects && w.latest().over() && w.chance(0.1) {
			w.addRandom()
		}
		w.event(today)
	}
	w.calmDown()
	return w
}

func (w *world) addRandom() {
	k, args := pick(w, kinds()...), object{}
	if w.habit == holds {
		k.route = "worker"
	}
	// A sign-in or a consent wakes the other calls side by side, and only one may run at a time.
	alike := len(where(w.subjects, func(s *subject) bool { return s.needs == k.needs }))
	if w.chance(0.5) || alike == 2 {
		k.needs = "nothing"
	}
	if w.chance(0.4) {
		k.policy = "undoable"
	}
	if w.chance(0.04) {
		args["padding"] = padding
	}
	w.add(k, w.chance(0.9), w.chance(0.9), args)
	if k.needs != "nothing" && alike == 0 && w.chance(0.2) {
		w.invoke(w.add(k, true, true, args))
		w.invoke(w.subjects[len(w.subjects)-2])
	}
}

func (w *world) latest() *subject { return w.subjects[len(w.subjects)-1] }

func (s *subject) over() bool {
	state := s.record.Run.State
	return state != "" && !state.Pending() && state != invocation.Unknown && (!s.record.Undoable() || s.record.Undo.State == invocation.Done)
}

func (w *world) event(today weather) {
	awake := where(w.running, func(p *process) bool { return p.stalled <= w.ticks })
	w.tick()
	switch s := pick(w, w.latest(), w.latest(), w.latest(), pick(w, w.subjects...)); {
	case len(w.late) > 0 && w.chance(0.15):
		w.maybeLandLate()
	case w.chance(today.clock):
		w.moveClock(s)
	case w.version != usual && w.chance(0.15):
		w.change(usual)
	case w.chance(today.change):
		w.change(pick(w, versions...))
	case w.chance(today.change / 4):
		w.revoke()
	case len(w.running) < mostAtOnce && (len(awake) == 0 || w.chance(today.crowd)):
		if p := w.arrive(s); p != nil && w.chance(today.skew) {
			skew := pick(w, time.Millisecond, 2*time.Second, mostSkew)
			p.skew = pick(w, skew, -skew)
			w.reached["skew"] = true
		}
	case len(awake) > 0:
		if !slices.Contains(awake, w.current) || w.chance(0.3) {
			w.current = pick(w, awake...)
		}
		w.troubledTurn(w.current, today)
	}
}

func (w *world) troubledTurn(p *process, today weather) {
	switch {
	case w.chance(today.crash):
		w.crash(p)
	case w.chance(today.stall):
		p.stalled = w.ticks + w.rand.IntN(eventsPerHistory/2)
	case w.chance(today.cutOff):
		p.cutOff = !p.cutOff
	case w.chance(today.fault) || strings.HasPrefix(p.at, "write") && w.chance(today.writeFault):
		w.turn(p, pick(w, faults...))
	default:
		w.turn(p, noFault)
	}
}

// maybeLandLate favours the worst moment: when the state that a write was meant
// for has come round again.
func (w *world) maybeLandLate() {
	i := w.rand.IntN(len(w.late))
	write := w.late[i]
	s := w.subjectAt(write.key)
	again := s != nil && write.meantFor == w.stateAt(write.key) && len(s.writes) > 0 && s.writes[len(s.writes)-1].at > write.at
	if again || w.chance(0.05) {
		w.landLate(i)
	}
}

// moveClock favours the moments around a deadline.
func (w *world) moveClock(s *subject) {
	by := pick(w, time.Second, 10*time.Second, 25*time.Second, 70*time.Second, 4*time.Minute)
	if deadline := pick(w, s.record.Due(), s.record.Due(), s.record.UndoUntil); deadline.After(w.now) && w.chance(0.5) {
		by = deadline.Sub(w.now) + pick(w, -time.Millisecond, 0, time.Second)
	}
	w.advance(by)
}

// finish gives a process turns, with no fault, until it ends.
func (w *world) finish(p *process) {
	for p.cutOff = false; !p.ended; w.turn(p, noFault) {
		if p.at == "pause" && p.giveUp != nil { // nobody is going to answer
			w.advance(20 * time.Minute)
		}
	}
}

// calmDown ends the faults. No caller comes again: what is left must finish by itself.
func (w *world) calmDown() {
	w.change(usual)
	for len(w.running) > 0 {
		w.finish(w.running[0])
	}
	for len(w.late) > 0 {
		w.landLate(0)
	}
	w.drain()
	for _, s := range w.subjects {
		s.last = w.lookAt(s)
	}
}

func (w *world) itemsUnder(prefix string) []store.Item {
	query := store.Query{Partition: store.OwnerOf(user).Partition()}
	query.From, query.To = store.Prefix(prefix)
	return must.Get(w.table.Query(context.Background(), query)).Items
}
