// Package mcp calls the tools of an app that is an MCP server, over Streamable
// HTTP. Each call has a session of its own, so nothing of one user's can reach
// another's, and nothing is left running when a function freezes.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
)

// maxSilentRounds bounds a server that keeps asking to be called again without
// asking the user anything.
const maxSilentRounds = 10

type caller struct{ transport http.RoundTripper }

// New returns a caller for apps with `mcp`. allowHTTP lets it reach them without TLS.
func New(allowHTTP bool) call.Caller { return &caller{call.NewClient(allowHTTP).Transport} }

func (c *caller) Call(ctx context.Context, request call.Request) call.Outcome {
	slots := call.NewSlots(&request)
	header, err := slots.Headers(request.App.MCP.Headers)
	if err != nil {
		return call.NotSent(err)
	}
	secrets, err := request.SigningSecrets()
	if err != nil {
		return call.NotSent(err)
	}
	ctx, clock := startClock(ctx, request.Timeout)
	defer clock.stop()

	w := newWire(ctx, c.transport, request.App.Name, header)
	w.tool = request.Action.ID
	w.stamp = func(header http.Header, body []byte) error {
		header.Set("Idempotency-Key", request.Key)
		return call.Sign(header, request.Key, time.Now(), body, secrets)
	}
	held := &heldQuestions{ctx: ctx, ask: request.Ask, wire: w, clock: clock, slots: slots, turn: make(chan struct{}, 1)}
	session, err := connect(ctx, w, request.App.MCP.URL, request.App.MCP.Protocol, held)
	if err != nil {
		return slots.Redact(w.notReached(ctx))
	}
	defer func() {
		clock.stop() // ends any Ask, for which Close waits
		_ = session.Close()
		held.wait()
	}()
	return slots.Redact(callTool(ctx, session, w, &request))
}

// connect opens a session. With held nil, it is one that takes no questions.
func connect(ctx context.Context, w *wire, address, protocol string, held *heldQuestions) (*sdk.ClientSession, error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "tapgate", Title: "Tapgate", Version: "1"}, &sdk.ClientOptions{
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true},
		// Declared even when only listing, since servers hide the tools that need it.
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{
			Form: &sdk.FormElicitationCapabilities{},
			URL:  &sdk.URLElicitationCapabilities{},
		}},
	})
	if held != nil {
		client.AddReceivingMiddleware(held.middleware)
	}
	return client.Connect(ctx, &sdk.StreamableClientTransport{
		Endpoint:     address,
		HTTPClient:   &http.Client{Transport: w, CheckRedirect: call.RefuseRedirect},
		MaxEventSize: 2 * maxMessageBytes, // so that the tap meets its limit first
		// These reopen a stream with GET, as a proxy may need every minute. None sends a call again.
		MaxRetries: 30,
		// The TypeScript SDK asks its questions on this second stream.
		DisableStandaloneSSE: held == nil || held.ask == nil,
	}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
}

func callTool(ctx context.Context, session *sdk.ClientSession, w *wire, request *call.Request) call.Outcome {
	// Listed afresh, for today's annotations, and so that the SDK learns which
	// arguments also travel as headers.
	tool, err := findTool(ctx, session, w, request.Action.ID)
	switch {
	case errors.Is(err, errNoTool):
		return call.NotSent(fmt.Errorf("%s has no tool called %s", request.App.Name, request.Action.ID))
	case err != nil:
		return w.notReached(ctx)
	case tool.Risk().Exceeds(request.AllowedRisk):
		return call.Outcome{Status: call.Riskier, Risk: tool.Risk()}
	}

	params := &sdk.CallToolParams{Name: request.Action.ID, Arguments: request.Arguments(), Meta: meta(request)}
	if request.Resume != nil {
		lastID, state := unpackState(request.Resume.State)
		if err := resume(params, state, request.Resume.Answers); err != nil {
			return call.Outcome{Status: call.Failed, Code: call.Invalid, Error: err.Error()}
		}
		// MCP wants a new id for each round, and the SDK numbers every session from 1.
		// These calls use up numbers. The wire has not been told to let one through.
		for range lastID - w.latestID() {
			_, _ = session.CallTool(ctx, &sdk.CallToolParams{Name: params.Name})
		}
	}
	for range maxSilentRounds {
		w.allowOneCall()
		_, err := session.CallTool(ctx, params)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		outcome := w.toolOutcome(err, request.Resume != nil)
		if outcome.Status != call.Asking {
			return outcome
		}
		if len(outcome.Questions) > 0 {
			outcome.State = packState(w.latestID(), outcome.State)
			return outcome
		}
		params.InputResponses, params.RequestState = nil, outcome.State
	}
	return call.Outcome{Status: call.Unknown, Code: call.AppError, Error: fmt.Sprintf("%s had not finished after %d rounds", request.App.Name, maxSilentRounds)}
}

// meta tells the tool what a signed call's body tells other apps.
func meta(request *call.Request) sdk.Meta {
	meta := sdk.Meta{
		"tapgate/invocation_id":   request.InvocationID,
		"tapgate/user":            request.User,
		"tapgate/idempotency_key": request.Key,
	}
	if request.Undo {
		meta["tapgate/undo"] = true
	}
	if len(request.Preview) > 0 {
		meta["tapgate/preview"] = request.Preview
	}
	return meta
}
