package invocation

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// Side is one of an invocation's two steps. Both are claimed, called and
// finished in the same way.
type Side string

// The sides.
const (
	Run  Side = "run"
	Undo Side = "undo"
)

// Step is the progress of an action, or of its inverse.
type Step struct {
	State State
	Route Route
	Since time.Time // when it became ready, running or unknown
	Claim string    // the token of a claim that has not finished
	// Attempt counts the times that the step has been allowed to run.
	Attempt int64
	// Failures counts the attempts after which the app gets a new idempotency key.
	Failures int64
	// UnknownAt is set once an unknown outcome is tried again. From then on a
	// failure proves nothing about the earlier attempt.
	UnknownAt time.Time
	// NotBefore is when a ready step that was postponed may be claimed again.
	NotBefore time.Time
	Error     string
	Code      ErrorCode // of Error
	Caveat    Caveat
}

// Caveat is why a step that is done must not be told as a plain success.
type Caveat string

// The caveats.
const (
	Accepted         Caveat = "accepted" // the app has not said that it finished
	QuestionDeclined Caveat = "question_declined"
	QuestionExpired  Caveat = "question_expired"
)

// Unanswered reports whether the app ended its call without an answer that it asked for.
func (c Caveat) Unanswered() bool { return c == QuestionDeclined || c == QuestionExpired }

// Failure returns the error of a step that has ended without being done. A pending
// step's error is only why it had to wait.
func (s *Step) Failure() (string, ErrorCode) {
	if s.State == Failed || s.State == Unknown {
		return s.Error, s.Code
	}
	return "", ""
}

// Via is who sends a step to its app.
type Via string

// The senders.
const (
	ViaRequest Via = "r" // the request that allows it
	ViaWorker  Via = "w"
	ViaClient  Via = "c" // the user's SDK
)

// Route is how a step is sent, frozen when the user is shown it.
type Route struct {
	Target     string // see manifest.App.Target
	Timeout    time.Duration
	Via        Via
	Idempotent bool
}

// RouteOf freezes how the action is sent today.
func RouteOf(app *manifest.App, action *manifest.Action) Route {
	route := Route{Target: app.Target(action), Timeout: action.Timeout(), Via: ViaRequest, Idempotent: action.Idempotent}
	if action.Client() {
		route.Via = ViaClient
	} else if app.NeedsWorker(action) {
		route.Via = ViaWorker
	}
	return route
}

// InverseRouteOf is RouteOf for an undo. That can ask nothing, so no server holds
// it open, and a short one is finished in the tap's own request.
func InverseRouteOf(app *manifest.App, action *manifest.Action) Route {
	route := RouteOf(app, action)
	if route.Via == ViaWorker && route.Timeout <= manifest.MaxInRequest {
		route.Via = ViaRequest
	}
	return route
}

func (r Route) encode() string {
	text := fmt.Sprintf("%s %d %s", r.Target, r.Timeout/time.Second, r.Via)
	if r.Idempotent {
		text += " i"
	}
	return text
}

func decodeRoute(text string) Route {
	parts := strings.Split(text, " ")
	if len(parts) < 3 {
		return Route{}
	}
	seconds, _ := strconv.Atoi(parts[1])
	return Route{parts[0], time.Duration(seconds) * time.Second, Via(parts[2]), len(parts) > 3}
}

// Step returns one side's progress.
func (r *Record) Step(side Side) *Step {
	if side == Undo {
		return &r.Undo
	}
	return &r.Run
}

// IdempotencyKey is the key under which the app gets the step. It changes only
// after an attempt that is known not to have happened.
func (r *Record) IdempotencyKey(side Side) string {
	return fmt.Sprintf("%s-%s-%d", r.ID, side, r.Step(side).Failures+1)
}

// ClientClaim is what the user's SDK holds for an attempt. It can be checked
// for any attempt, however old, with no list of the claims issued.
func (r *Record) ClientClaim(side Side, attempt int64) string {
	n := strconv.FormatInt(attempt, 10)
	return n + "-" + store.Digest(r.salt, string(side), n)
}

// AttemptOf returns the attempt for which a client's claim was issued, if it was.
func (r *Record) AttemptOf(side Side, claim string) (int64, bool) {
	number, _, _ := strings.Cut(claim, "-")
	attempt, _ := strconv.ParseInt(number, 10, 64)
	step := r.Step(side)
	return attempt, step.Route.Via == ViaClient && attempt >= 1 && attempt <= step.Attempt &&
		subtle.ConstantTimeCompare([]byte(claim), []byte(r.ClientClaim(side, attempt))) == 1
}

// Holds reports whether the token is the sole right to send the step now.
func (s *Step) Holds(token string) bool { return s.State == Running && s.Claim == token }

// MayRetry reports whether an unknown run is safe to send again under its key.
func (s *Step) MayRetry(now time.Time) bool {
	return s.State == Unknown && s.Route.Idempotent && now.Before(s.firstUnknown().Add(RetryWindow))
}

func (s *Step) firstUnknown() time.Time { return cmp.Or(s.UnknownAt, s.Since) }

// LeaseEnd is when a running step that has not finished becomes unknown.
func (s *Step) LeaseEnd() time.Time { return s.Since.Add(s.Route.Timeout + LeaseMargin) }
