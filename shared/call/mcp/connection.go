package mcp

import (
	"context"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
)

// maxSessionQuestions bounds what is stored of a session.
const maxSessionQuestions = 200

// heartbeatServer pings on the stream of server messages once that has been opened, and ends the session
// as soon as nobody answers, which is between any two calls. It asks no questions, so it needs no such stream.
const heartbeatServer = "Playwright"

// connection is one call's stay in a session. The session may outlast it.
type connection struct {
	transport *transport
	address   string
	held      *heldQuestions // nil when only listing
	cancel    func()

	client  *sdk.ClientSession // nil if it could not connect
	session sessions.Session   // the Protocol is "" until the handshake is done
	failure *call.Outcome      // why no tool can be called on it
}

// open begins a session, or goes on in a kept one, which it checks with a ping. A server that has
// forgotten the session says so then, when it is certain that no tool has run.
func (c *connection) open(ctx context.Context, protocol string, kept *sessions.Session) {
	client := sdk.NewClient(&sdk.Implementation{Name: "tapgate", Title: "Tapgate", Version: "1"}, &sdk.ClientOptions{
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true},
		// Declared even when only listing, since servers hide the tools that need it.
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{
			Form: &sdk.FormElicitationCapabilities{},
			URL:  &sdk.URLElicitationCapabilities{},
		}},
	})
	if c.held != nil {
		client.AddReceivingMiddleware(c.held.middleware)
	}
	if kept != nil {
		c.session, protocol = *kept, kept.Protocol
		c.transport.join(kept)
		client.AddSendingMiddleware(skipHandshake(kept))
	}
	client.AddSendingMiddleware(c.readHandshake)

	var err error
	c.client, err = client.Connect(ctx, &sdk.StreamableClientTransport{
		Endpoint:     c.address,
		HTTPClient:   &http.Client{Transport: c.transport, CheckRedirect: call.RefuseRedirect},
		MaxEventSize: 2 * maxMessageBytes, // so that messageReader, which reports the cause, refuses first
		// A retry reopens a stream with GET, and never resends a call. A proxy may cut the stream every minute.
		MaxRetries: 30,
		// The TypeScript SDK asks its questions on this second stream.
		DisableStandaloneSSE: c.held == nil || c.held.ask == nil,
	}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err == nil {
		c.session.Protocol = c.client.InitializeResult().ProtocolVersion
	}
	if err == nil && kept != nil {
		if err = c.client.Ping(ctx, nil); c.transport.endRequest().answeredPing() {
			err = nil
		}
	}
	if err != nil {
		c.failure = new(c.transport.notSentOutcome(ctx))
	}
}

// answeredPing counts a server that has no ping, since it did take the session's id.
func (e exchange) answeredPing() bool {
	if e.response == nil {
		return false
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](e.response.Error)
	return e.response.Error == nil || refusal != nil && refusal.Code == jsonrpc.CodeMethodNotFound
}

// skipHandshake answers for the server, which did its handshake in an earlier call.
func skipHandshake(kept *sessions.Session) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			switch method {
			case methodInitialize:
				return &sdk.InitializeResult{
					ProtocolVersion: kept.Protocol, Capabilities: &sdk.ServerCapabilities{}, ServerInfo: &sdk.Implementation{Name: kept.ServerName},
				}, nil
			case methodInitialized:
				return nil, nil
			default:
				return next(ctx, method, request)
			}
		}
	}
}

// readHandshake learns the server's name before the SDK opens the stream of server messages.
func (c *connection) readHandshake(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if hello, ok := result.(*sdk.InitializeResult); ok && hello != nil && hello.ServerInfo != nil && hello.ServerInfo.Name == heartbeatServer {
			c.session.ServerName = heartbeatServer
			c.transport.skipOptionalStream()
		}
		return result, err
	}
}

// lost reports whether a kept session is of no more use. MCP says to answer an unknown
// one with 404, but servers also send 400, 403, 500 or a JSON-RPC error.
func (c *connection) lost() bool {
	if c.failure == nil {
		return c.transport.streamTaken.Load() // its questions would go to an earlier call's stream
	}
	switch last := c.transport.endRequest(); last.status {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	default:
		return last.status/100 == 4 || last.status == http.StatusInternalServerError || last.response != nil
	}
}

// cutOff reports whether a proxy could not pass the ping on.
func (c *connection) cutOff() bool {
	if c.failure == nil {
		return false
	}
	status := c.transport.endRequest().status
	return status == http.StatusBadGateway || status == http.StatusGatewayTimeout
}

// reusable returns the session if a later call may go on in it. It is nil if a request is still
// unanswered, because that tool may yet ask a question, which would reach the later call.
func (c *connection) reusable() *sessions.Session {
	session := c.session
	session.ID, session.LastRequestID, session.Questions = c.transport.progress()
	if session.ID == "" || session.Protocol == "" || len(session.Questions) > maxSessionQuestions || !c.transport.endRequest().settled() {
		return nil
	}
	return &session
}

// settled reports whether the server is certainly no longer working on the request.
func (e exchange) settled() bool {
	if e.httpFailure == nil {
		return e.response != nil
	}
	return e.httpFailure.Status == call.Failed || e.status != 0 && e.method != methodCall
}

// close leaves the session open at the server.
func (c *connection) close() {
	c.cancel() // ends any open question, which the SDK would wait for
	if c.client != nil {
		_ = c.client.Close()
	}
	if c.held != nil {
		c.held.wait()
	}
}

// endSession tells the server that it may drop the connection's session.
func (c *connection) endSession() {
	session := c.session
	session.ID, _, _ = c.transport.progress()
	c.transport.endSession(c.address, &session)
}

// discard is for a connection whose session is not kept.
func (c *connection) discard() {
	c.close()
	c.endSession()
}
