package mcp

import (
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// scopeOf leaves out the user's access token, so that a session outlasts a refresh.
func scopeOf(request *call.Request, header http.Header) sessions.Scope {
	app := request.App
	if request.AccessToken != "" {
		header = header.Clone()
		header.Del("Authorization")
	}
	return sessions.Scope{
		User: request.User, Conversation: request.Conversation,
		Server:      store.Digest(app.ID, request.AppInstance, app.MCP.URL, app.MCP.Protocol, request.Action.Account, request.AccountIdentity),
		Credentials: store.Digest(string(jsonval.Canonical(jsonval.Of(header)))),
	}
}

// enter connects in the conversation's session if there can be one, and otherwise in a session of the call's own.
// A process goes to the table only for a server that it has seen give out a session.
func (c *toolCall) enter(ctx context.Context) *connection {
	server := c.request.App.MCP
	if c.sessions == nil || c.request.Conversation == "" || server.Session == manifest.SessionPerCall {
		return c.connect(ctx, nil)
	}
	var fresh *connection
	if _, known := c.givesSessions.Load(server.URL); !known {
		if fresh = c.connect(ctx, nil); fresh.failure != nil || !fresh.transport.hasSession() {
			return fresh
		}
		c.givesSessions.Store(server.URL, true)
	}

	lease, err := c.sessions.Lease(ctx, c.scope, c.request.Timeout)
	switch {
	case errors.Is(err, sessions.ErrBusy):
		logline.Note(ctx, "mcp_session", "busy")
		if c.request.Undo || c.request.Action.Risk != manifest.Read { // in a session of its own, it would be "done" and change nothing
			return c.notSent(ctx, fresh, "is in use by another call")
		}
	case err != nil:
		logline.Fault(ctx, err)
		return c.notSent(ctx, fresh, "could not be read")
	default:
		c.lease.Store(lease)
		if resumed := c.resume(ctx, lease.Session); resumed != nil {
			if resumed.cutOff() && fresh == nil {
				fresh = c.connect(ctx, nil)
			}
			if resumed.cutOff() && fresh.failure == nil { // the server is up, so only the session's own backend is gone
				resumed.discard()
				return fresh
			}
			if fresh != nil {
				fresh.discard()
			}
			return resumed
		}
	}

	if fresh == nil {
		fresh = c.connect(ctx, nil)
	}
	switch {
	case fresh.failure != nil:
	case !fresh.transport.hasSession():
		c.givesSessions.Delete(server.URL)
	case lease != nil:
		c.background.Go(func() { c.endIdleSessions(ctx, fresh) })
	}
	return fresh
}

// notSent returns a connection that fails the call, for a reason that may pass. fresh may be nil.
func (c *toolCall) notSent(ctx context.Context, fresh *connection, why string) *connection {
	if fresh == nil {
		fresh = c.newConnection(ctx)
	}
	fresh.failure = &call.Outcome{
		Status: call.Failed, Code: invocation.Unreachable, Retryable: true,
		Error: "Nothing was sent: the session with " + c.request.App.Name + " " + why,
	}
	return fresh
}

// resume returns nil if there is no session to go on in.
func (c *toolCall) resume(ctx context.Context, kept *sessions.Session) *connection {
	if kept == nil {
		return nil
	}
	resumed := c.connect(ctx, kept)
	if resumed.lost() {
		logline.Note(ctx, "mcp_session", "lost")
		c.tools.forget(c.scope) // the server may have been replaced
		resumed.discard()
		return nil
	}
	logline.Note(ctx, "mcp_session", "resumed")
	return resumed
}

// leave gives the session back before the call returns, so that the conversation's next call finds it free.
func (c *toolCall) leave(ctx context.Context, conn *connection) {
	defer c.background.Wait()
	conn.close()
	if lease := c.lease.Load(); lease != nil {
		kept, err := lease.Release(ctx, conn.reusable())
		if err != nil {
			logline.Fault(ctx, err)
		}
		if kept {
			return
		}
	}
	conn.endSession()
}

// endIdleSessions runs beside the tool call, and finishes even if that is quicker.
func (c *toolCall) endIdleSessions(ctx context.Context, conn *connection) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	idle, err := c.sessions.TakeIdle(ctx, c.scope)
	if err != nil && ctx.Err() == nil {
		logline.Fault(ctx, err)
	}
	var ending sync.WaitGroup
	for _, session := range idle {
		ending.Go(func() { conn.transport.endSession(conn.address, session) })
	}
	ending.Wait()
}

// ask is the request's Ask, which first makes the lease last while the user thinks.
func (c *toolCall) ask(ctx context.Context, question invocation.Question) (invocation.QuestionAnswer, error) {
	if lease := c.lease.Load(); lease != nil {
		if err := lease.Asking(ctx); err != nil { // at worst the lease lapses, and the next call begins a session
			logline.Fault(ctx, err)
		}
	}
	return c.request.Ask(ctx, question)
}
