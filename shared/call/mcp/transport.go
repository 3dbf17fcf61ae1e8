package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodCall        = "tools/call"
	methodList        = "tools/list"
	methodListChanged = "notifications/tools/list_changed"
	methodElicit      = "elicitation/create"
	methodCancel      = "notifications/cancelled"

	// closeTimeout is how long cancelling the call may take, and then ending the session.
	closeTimeout = time.Second
)

var errSecondCall = errors.New("a tool call is never sent twice")

// transport is the http.RoundTripper of one connection. It sends each tool call at most
// once, and keeps replies as the server wrote them, because the SDK decodes them
// into maps, which lose the order of fields and the digits of numbers.
type transport struct {
	network  http.RoundTripper
	app      string
	tool     string // the one to be called, or "" when only listing
	header   http.Header
	sign     func(header http.Header, body []byte) error // adds to a tool call's headers
	lifetime context.Context                             // ends closeTimeout after the call does

	overflowed   atomic.Bool // a message was over maxMessageBytes
	dropped      atomic.Bool // a message was over maxDecodedBytes
	streamTaken  atomic.Bool // the server says that the session's optional stream is already open
	toolsChanged atomic.Bool // the server has announced a new list of tools

	mu               sync.Mutex
	callAllowed      bool
	streamOpened     bool
	noOptionalStream bool
	sessionID        string
	idOffset         int64           // added to the SDK's id of a request
	lastID           int64           // the highest that the server has been sent
	asked            []string        // a digest of each question in the session
	askedEarlier     []string        // those of asked that earlier calls took
	cursor           jsonval.Value   // of the next page of tools
	wantedTools      map[string]bool // nil unless their risks are being noted
	risks            toolRisks
	last             *exchange
	questions        map[jsonrpc.ID]jsonval.Value
}

// exchange is one request and what came of it. A connection makes one at a time.
type exchange struct {
	id          int64 // as the server sees it
	method      string
	status      int           // of an HTTP reply that was not 2xx
	httpFailure *call.Outcome // set if the connection failed or the status was not 2xx
	response    *jsonrpc.Response
}

func newTransport(ctx context.Context, network http.RoundTripper, app string, header http.Header) *transport {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(closeTimeout, end) })
	return &transport{network: network, app: app, header: header, lifetime: lifetime, last: &exchange{}, questions: map[jsonrpc.ID]jsonval.Value{}}
}

func (t *transport) allowOneCall() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.callAllowed, t.last = true, &exchange{}
}

// setCursor sets the cursor of the next tools/list. The SDK is not given it, because it
// would leave out an empty cursor, and cache any other, however long.
func (t *transport) setCursor(cursor string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cursor = jsonval.Of(cursor)
}

// endRequest returns the last exchange. After this, the transport refuses to send the
// tool call, so "not sent" stays true.
func (t *transport) endRequest() exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.callAllowed = false
	return *t.last
}

// numberCallsAfter gives later tool calls ids above the one given. MCP requires a
// new id in each round of questions, but the SDK numbers every connection from 1.
func (t *transport) numberCallsAfter(id int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idOffset += max(id-t.lastID, 0)
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The SDK opens streams with a context that never ends, so end them with the connection.
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.lifetime, cancel)
	request = request.WithContext(ctx)
	request.Header = t.headerFor(request.Header)
	if request.Method == http.MethodGet {
		return t.openStream(request, cancel), nil
	}

	current, err := t.begin(request)
	if err != nil {
		return nil, err
	}
	response, err := t.network.RoundTrip(request)
	switch {
	case err != nil:
		t.fail(current, 0, call.NoReply(t.app, err))
	case response.StatusCode/100 != 2:
		// The SDK reads the body too, for the protocol versions that a server offers.
		var body bytes.Buffer
		received := response.Body
		response.Body = io.NopCloser(io.TeeReader(received, &body))
		t.fail(current, response.StatusCode, call.Replied(t.app, response))
		_ = received.Close()
		response.Body = io.NopCloser(&body)
	default:
		t.takeSessionID(current, response)
		t.readMessages(response)
	}
	return response, err
}

// begin refuses a second tool call, makes the edits that the SDK has no option for,
// and records a request that expects a response.
func (t *transport) begin(request *http.Request) (*exchange, error) {
	current := &exchange{}
	if request.Body == nil {
		return current, nil
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	current.method = jsonval.String(jsonval.Get(body, "method"))
	current.id, err = strconv.ParseInt(string(jsonval.Get(body, "id")), 10, 64)
	expectsResponse := err == nil && current.method != ""

	t.mu.Lock()
	defer t.mu.Unlock()
	if expectsResponse && t.idOffset > 0 {
		current.id += t.idOffset
		body = jsonval.With(body, "id", jsonval.Of(current.id))
	}
	switch {
	// This also stops the tools/list with which the SDK prepares to retry a call.
	case expectsResponse && t.last.method == methodCall, current.method == methodCall && !t.callAllowed:
		return nil, errSecondCall
	case current.method == methodCall:
		if err := t.sign(request.Header, body); err != nil {
			return nil, err
		}
	case current.method == methodCancel && t.idOffset > 0:
		body = withParam(body, "requestId", jsonval.Of(t.last.id))
	case current.method == methodList && t.cursor != nil:
		body = withParam(body, "cursor", t.cursor)
	}
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	if expectsResponse {
		t.last, t.lastID = current, current.id
	}
	return current, nil
}

func withParam(message jsonval.Value, name string, value jsonval.Value) jsonval.Value {
	return jsonval.With(message, "params", jsonval.With(jsonval.Get(message, "params"), name, value))
}

func (t *transport) fail(current *exchange, status int, outcome call.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current.status, current.httpFailure = status, &outcome
}

func (t *transport) readMessages(response *http.Response) {
	events := strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	response.Body = &messageReader{ReadCloser: response.Body, events: events, receive: t.receive, overflowed: &t.overflowed}
}

// receive records a message from the server, and returns what the SDK gets in its
// place. That is nil if the message is too large to decode, or belongs to an earlier call.
func (t *transport) receive(data []byte) []byte {
	t.noteRisks(data)
	data, kept := trimForSDK(data, t.lastMethod(), t.tool)
	if len(data) > maxDecodedBytes && t.tool != "" {
		t.dropped.Store(true)
		return nil
	}
	message, _ := jsonrpc.DecodeMessage(data) // the SDK reports what cannot be decoded
	t.mu.Lock()
	defer t.mu.Unlock()
	switch message := message.(type) {
	case *jsonrpc.Response:
		if kept != nil {
			message.Result = []byte(kept)
		}
		if message.ID.Raw() == t.last.id && t.last.response == nil {
			t.last.response = message
			if t.idOffset > 0 {
				return jsonval.With(data, "id", jsonval.Of(t.last.id-t.idOffset))
			}
		} else if t.idOffset > 0 && message.ID.IsValid() {
			return nil // the SDK could take its id for one of its own
		}
	case *jsonrpc.Request:
		if message.Method == methodListChanged {
			t.toolsChanged.Store(true)
		}
		if message.Method == methodElicit && message.IsCall() {
			digest := store.Digest(string(jsonval.Get(data, "id")), string(message.Params))
			if slices.Contains(t.askedEarlier, digest) {
				return nil
			}
			t.asked = append(t.asked, digest)
			t.questions[message.ID] = jsonval.Value(message.Params)
		}
	}
	return data
}

func (t *transport) takeQuestion(id jsonrpc.ID) jsonval.Value {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.questions, id)
	return t.questions[id]
}

func (t *transport) lastMethod() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last.method
}
