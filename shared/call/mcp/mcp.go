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
	"github.com/tapgate-dev/tapgate/shared/invocation"
)

// maxSilentRounds bounds a server that keeps asking to be called again without
// asking the user anything.
const maxSilentRounds = 10

type caller struct{ network http.RoundTripper }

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
	ctx, timeout := startTimeout(ctx, request.Timeout)
	defer timeout.stop()

	t := newTransport(ctx, c.network, request.App.Name, header)
	t.tool = request.Action.ID
	t.sign = func(header http.Header, body []byte) error {
		header.Set("Idempotency-Key", request.Key)
		return call.Sign(header, request.Key, time.Now(), body, secrets)
	}
	held := &heldQuestions{ctx: ctx, ask: request.Ask, transport: t, timeout: timeout, slots: slots, turn: make(chan struct{}, 1)}
	session, err := connect(ctx, t, request.App.MCP.URL, request.App.MCP.Protocol, held)
	if err != nil {
		return slots.Redact(t.notSentOutcome(ctx))
	}
	defer func() {
		timeout.stop() // cancels any open question, which Close would wait for
		_ = session.Close()
		held.wait()
	}()
	return slots.Redact(callTool(ctx, session, t, &request))
}

// connect opens a session. If held is nil, the session takes no questions.
func connect(ctx context.Context, t *transport, address, protocol string, held *heldQuestions) (*sdk.ClientSession, error) {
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
		HTTPClient:   &http.Client{Transport: t, CheckRedirect: call.RefuseRedirect},
		MaxEventSize: 2 * maxMessageBytes, // so that messageReader, which reports the cause, refuses first
		// A retry reopens a stream with GET, and never resends a call. A proxy may cut the stream every minute.
		MaxRetries: 30,
		// The TypeScript SDK asks its questions on this second stream.
		DisableStandaloneSSE: held == nil || held.ask == nil,
	}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
}

func callTool(ctx context.Context, session *sdk.ClientSession, t *transport, request *call.Request) call.Outcome {
	// Every call lists the tools, to get the current annotations and so that the SDK
	// learns which arguments it must also send as headers.
	tool, err := findTool(ctx, session, t, request.Action.ID)
	switch {
	case errors.Is(err, errNoTool):
		return call.NotSent(fmt.Errorf("%s has no tool called %s", request.App.Name, request.Action.ID))
	case err != nil:
		return t.notSentOutcome(ctx)
	case tool.Risk().Exceeds(request.AllowedRisk):
		return call.Outcome{Status: call.Riskier, Risk: tool.Risk()}
	}

	params := &sdk.CallToolParams{Name: request.Action.ID, Arguments: request.Arguments(), Meta: meta(request)}
	if request.Resume != nil {
		lastID, state := unpackState(request.Resume.State)
		if err := resume(params, state, request.Resume.Answers); err != nil {
			return call.Outcome{Status: call.Failed, Code: invocation.Invalid, Error: err.Error()}
		}
		t.numberCallsAfter(lastID)
	}
	for round := range maxSilentRounds {
		t.allowOneCall()
		_, err := session.CallTool(ctx, params)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		outcome := t.toolOutcome(err, request.Resume != nil)
		// The tool has begun, so only its own result can say that it did nothing.
		if last := t.endRequest().response; round > 0 && outcome.Status == call.Failed && (last == nil || last.Error != nil) {
			return call.Outcome{Status: call.Unknown, Code: outcome.Code, Error: outcome.Error}
		}
		if outcome.Status != call.Asking {
			return outcome
		}
		if len(outcome.Questions) > 0 {
			outcome.State = packState(t.endRequest().id, outcome.State)
			return outcome
		}
		params.InputResponses, params.RequestState = nil, outcome.State
	}
	return call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: fmt.Sprintf("%s had not finished after %d rounds", request.App.Name, maxSilentRounds)}
}

// meta gives the tool the context that other apps get in a signed call's body.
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
