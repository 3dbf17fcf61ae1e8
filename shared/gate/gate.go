// Package gate holds Tapgate's use cases, a file each. It decides which of an
// invocation's moves to make, makes it, and calls the app in between. Whoever
// calls it has already checked that the caller is of a kind that may.
package gate

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/quota"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/seal"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// Gate stands between agents and apps.
type Gate struct {
	Store    store.Store
	Blobs    blob.Store
	Registry *registry.Registry
	Files    *files.Files
	Accounts *account.Accounts
	Quota    *quota.Quota
	Box      *seal.Box
	// HTTP and MCP reach the two kinds of app. A function that calls no app
	// leaves them nil, and does not link them.
	HTTP, MCP call.Caller
	Retention time.Duration
	// Now is the clock of windows, leases and cards.
	Now func() time.Time
	// Pause waits between polls, and between tries of a write.
	Pause func(context.Context, time.Duration) error
}

// Viewer is who asks, and so who the reply is drawn for.
type Viewer struct {
	auth.Caller
	DrawsLine bool // the request's Tapgate-Blocks names action_done
}

func (v Viewer) actor() invocation.Actor { return invocation.Actor(v.Kind.String()) }

// trusted viewers act for the host, and may see any user's invocations whole.
func (v Viewer) trusted() bool { return v.Kind&(auth.Agent|auth.Admin) != 0 }

// newToken returns 80 random bits, to tell one request's writes from another's.
func newToken() string { return rand.Text()[:16] }

// detach keeps the context's deadline but not its cancellation: a caller that
// hangs up must not stop a claimed call, or the write of its outcome.
func detach(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(context.WithoutCancel(ctx), deadline)
	}
	return context.WithCancel(context.WithoutCancel(ctx))
}

// sparing returns a context that ends early enough to leave time for a write.
func sparing(ctx context.Context) (context.Context, context.CancelFunc) {
	const most = 8 * time.Second
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-min(most, time.Until(deadline)/4)))
	}
	return context.WithCancel(ctx)
}
