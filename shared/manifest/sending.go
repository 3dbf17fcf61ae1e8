package manifest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// MaxInRequest is the longest time-out of a call that runs inside a request.
// API Gateway allows 29 s, and the rest is kept for recording the outcome.
const MaxInRequest = 22 * time.Second

// StatelessMCP is the first revision of MCP whose servers hold no session.
const StatelessMCP = "2026-07-28"

// maxToolLength is what model APIs allow.
const maxToolLength = 64

// Action returns the action with that id, or nil.
func (a *App) Action(id string) *Action {
	for _, action := range a.Actions {
		if action.ID == id {
			return action
		}
	}
	return nil
}

// Client reports whether the action runs in the user's SDK.
func (a *Action) Client() bool { return a.Runs == OnClient }

// Timeout is how long the app has to answer.
func (a *Action) Timeout() time.Duration {
	return time.Duration(cmp.Or(a.TimeoutSeconds, defaultTimeoutSeconds)) * time.Second
}

// CardTimeout is how long the user has to answer.
func (a *Action) CardTimeout() time.Duration {
	return time.Duration(cmp.Or(a.CardTimeoutSeconds, defaultCardTimeoutSeconds)) * time.Second
}

// NeedsWorker reports whether the server's call may outlive a request: it is
// long, or it goes to an MCP server that may hold it open to ask a question.
func (a *App) NeedsWorker(action *Action) bool {
	mayHold := a.MCP != nil && action.HTTP == nil && a.MCP.Protocol < StatelessMCP
	return !action.Client() && (action.Timeout() > MaxInRequest || mayHold)
}

// Tool is the action's name for a model. A name that had to be changed ends in a
// digest of the id, so that it never depends on what other actions there are.
func (a *App) Tool(action *Action) string {
	name := a.ID + "__" + action.ID
	if len(name) <= maxToolLength && !strings.Contains(name, ".") {
		return name
	}
	digest := sha256.Sum256([]byte(action.ID))
	suffix := "_" + hex.EncodeToString(digest[:4])
	return strings.ReplaceAll(name[:min(len(name), maxToolLength-len(suffix))], ".", "_") + suffix
}
