package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const (
	methodCall   = "tools/call"
	methodList   = "tools/list"
	methodElicit = "elicitation/create"
	methodCancel = "notifications/cancelled"

	// closeTimeout is how long cancelling the call and closing the session may take.
	closeTimeout = time.Second
	// streamOpenTimeout is how long to wait for the optional stream of server messages,
	// which never opens behind a buffering proxy.
	streamOpenTimeout = 3 * time.Second
)

var errSecondCall = errors.New("a tool call is never sent twice")

// transport is the http.RoundTripper of one session. It sends each tool call at most
// once, and keeps replies as the server wrote them, because the SDK decodes them
// into maps, which lose the order of fields and the digits of numbers.
type transport struct {
	network  http.RoundTripper
	app      string
	tool     string // the one to be called, or "" when only listing
	header   http.Header
	sign     func(header http.Header, body []byte) error // adds to a tool call's headers
	lifetime context.Context                             // ends closeTimeout after the call does

	overflowed atomic.Bool // a message was over maxMessageBytes
	dropped    atomic.Bool // a message was over maxDecodedBytes

	mu           sync.Mutex
	callAllowed  bool
	streamOpened bool
	idOffset     int64         // added to the SDK's id of a tool call
	cursor       jsonval.Value // of the next page of tools
	last         *exchange
	questions    map[jsonrpc.ID]jsonval.Value
}

// exchange is one request and what came of it. A session makes one at a time.
type exchange struct {
	id          int64 // as the server sees it
	method      string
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
// new id in each round of questions, but the SDK numbers every session from 1.
func (t *transport) numberCallsAfter(id int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idOffset = max(id-t.last.id, 0)
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The SDK opens streams with a context that never ends, so end them with the session.
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.lifetime, cancel)
	header := http.Header{}
	maps.Copy(header, t.header)
	maps.Copy(header, request.Header)
	request = request.WithContext(ctx)
	request.Header = header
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
		t.fail(current, call.NoReply(t.app, err))
	case response.StatusCode/100 != 2:
		// The SDK reads the body too, for the protocol versions that a server offers.
		var body bytes.Buffer
		received := response.Body
		response.Body = io.NopCloser(io.TeeReader(received, &body))
		t.fail(current, call.Replied(t.app, response))
		_ = received.Close()
		response.Body = io.NopCloser(&body)
	default:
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
	switch {
	// This also stops the tools/list with which the SDK prepares to retry a call.
	case expectsResponse && t.last.method == methodCall, current.method == methodCall && !t.callAllowed:
		return nil, errSecondCall
	case current.method == methodCall:
		current.id += t.idOffset
		body = jsonval.With(body, "id", jsonval.Of(current.id))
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
		t.last = current
	}
	return current, nil
}

func withParam(message jsonval.Value, name string, value jsonval.Value) jsonval.Value {
	return jsonval.With(message, "params", jsonval.With(jsonval.Get(message, "params"), name, value))
}

func (t *transport) fail(current *exchange, outcome call.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current.httpFailure = &outcome
}

// openStream reports a network error as a 405, because the SDK would retry the error
// for minutes, whatever the action's time-out. After a 405 the call goes on if the
// stream was optional, and ends if it was not.
func (t *transport) openStream(request *http.Request, cancel func()) *http.Response {
	t.mu.Lock()
	optional := !t.streamOpened && request.Header.Get("Last-Event-Id") == ""
	t.streamOpened = true
	t.mu.Unlock()
	if optional {
		defer time.AfterFunc(streamOpenTimeout, cancel).Stop()
	}
	response, err := t.network.RoundTrip(request)
	if err != nil {
		return &http.Response{StatusCode: http.StatusMethodNotAllowed, Header: http.Header{}, Body: http.NoBody, Request: request}
	}
	t.readMessages(response)
	return response
}

func (t *transport) readMessages(response *http.Response) {
	events := strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
	response.Body = &messageReader{ReadCloser: response.Body, events: events, receive: t.receive, overflowed: &t.overflowed}
}

// receive records a message from the server, and returns what the SDK gets in its
// place. That is nil if the message is too large to decode.
func (t *transport) receive(data []byte) []byte {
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
		}
	case *jsonrpc.Request:
		if message.Method == methodElicit && message.IsCall() {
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
