package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/gate"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const run, undo = invocation.Run, invocation.Undo

// subject is one tool call, and all that anyone asked, was told or received
// because of it. The guarantees are checked against this, once it is complete.
type subject struct {
	kind
	id        invocation.ID
	proposal  gate.Proposal
	drawsLine bool

	requests []*request
	cards    []*card
	sends    []*send
	writes   []*write
	record   *invocation.Record // as it stands; zero before it is stored
	unread   error              // a write left an item that does not decode
	webhooks []webhook
	decisive []clause // each alone turned a write away
	last     ending
}

// request is what a caller asked, and was told.
type request struct {
	verb  string
	by    *process
	begun int
	clock time.Time // of the process, as it began
	reply any       // nil if the caller got none
	err   error

	card    *card // that it answers
	foreign bool  // by another app's panel
	edit    int   // what it makes of the argument n, or 0
	retry   int64
	send    *send // that it reports on
	status  call.Status
	refutes claim // the attempt that the admin says did not happen
}

// refused reports whether the caller was told that the request had no effect.
func (r *request) refused() bool {
	p := problem.As(r.err)
	return p != nil && p.Code != problem.Unavailable
}

// card is a card as the user saw it.
type card struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Props struct {
		Title     string    `json:"title"`
		State     string    `json:"state"`
		ExpiresAt time.Time `json:"expires_at"`
	} `json:"props"`
	shown int
}

// claim is the right to one attempt.
type claim struct {
	side    invocation.Side
	attempt int64
}

// send is what the app, or the user's device, received.
type send struct {
	claim
	number       int
	by           *process
	at           int
	clock        time.Time // of the sender, as it decided to send
	url, key     string
	app, account string
	args         jsonval.Value
	resumes      string                               // the state that it hands back
	answers      map[string]invocation.QuestionAnswer // by the question's words
	token        string                               // of a handout
	verdict      verdict
}

// write is a move that landed, and so what any reader could then be told.
type write struct {
	*sentMove
	at            int
	before, after *invocation.Record
	holder        claim // what its sender held
	item          store.Item
}

func (w *world) add(k kind, offered, drawsLine bool, args object) *subject {
	key := fmt.Sprint("call_", len(w.subjects))
	if args["n"] = 1; k.needs == "file" {
		args["file"] = w.fileID
	}
	s := &subject{
		kind: k, id: invocation.NewID(user, "chat", key), drawsLine: drawsLine, record: &invocation.Record{},
		proposal: gate.Proposal{Key: key, User: user, App: appID, Action: k.action(), Args: jsonval.Of(args), Conversation: "chat", Say: "Did 7 things"},
	}
	if offered {
		s.proposal.Offered = []string{k.inverse()}
	}
	w.subjects = append(w.subjects, s)
	w.log("%s is %s", key, k.action())
	return s
}

func (w *world) subjectAt(key store.Key) *subject {
	if i := slices.IndexFunc(w.subjects, func(s *subject) bool { return s.id.Key() == key }); i >= 0 {
		return w.subjects[i]
	}
	return nil
}

func (w *world) stateAt(key store.Key) string {
	if s := w.subjectAt(key); s != nil {
		return string(s.record.Run.State + "/" + s.record.Undo.State)
	}
	return ""
}

func (w *world) wrote(s *subject, move *sentMove, item store.Item) {
	after, err := invocation.Decode(item)
	if err != nil {
		s.unread = err
		return
	}
	before := s.record
	s.record, s.writes = after, append(s.writes, &write{move, w.tick(), before, after, move.by.holds[s], item})
	for _, side := range []invocation.Side{run, undo} {
		was, step := before.Step(side), after.Step(side)
		if step.Claim != "" && (step.Claim != was.Claim || step.Attempt != was.Attempt) {
			move.by.holds[s] = claim{side, step.Attempt}
		}
		w.reached[string(side)+" "+string(step.State)] = true
	}
	w.reached[move.Name] = true
	w.log("%s: %s leaves %s %s, card %q, attempts %d/%d", move.by.name, move.Name, s.proposal.Key, w.stateAt(move.key), after.Card, after.Run.Attempt, after.Undo.Attempt)
	if after.Events.Has(invocation.CardOpened) {
		shown := w.draw(after.LastCard().String())
		s.cards, w.reached[shown.Type] = append(s.cards, shown), true
	}
	w.stream = append(w.stream, item)
}

func (w *world) draw(id string) *card {
	c := &card{shown: w.tick()}
	must.Do(json.Unmarshal(jsonval.Of(must.Get(w.observer.Card(context.Background(), asUser, id))), c))
	return c
}

func (s *subject) noteRefusal(move *sentMove, failed []int) {
	if len(failed) == 1 {
		s.decisive = append(s.decisive, clause{move.Name, failed[0]})
	}
}

// asked returns the requests with the verb that the caller was not told were refused.
func (s *subject) asked(verbs ...string) []*request {
	return where(s.requests, func(r *request) bool { return slices.Contains(verbs, r.verb) && !r.refused() })
}

func (s *subject) sent(side invocation.Side) []*send {
	return where(s.sends, func(one *send) bool { return one.side == side })
}

func where[T any](all []T, wanted func(T) bool) (some []T) {
	for _, one := range all {
		if wanted(one) {
			some = append(some, one)
		}
	}
	return some
}
