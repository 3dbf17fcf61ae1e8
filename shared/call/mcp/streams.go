package mcp

import (
	"net/http"
	"time"

	"github.com/tapgate-dev/tapgate/shared/store"
)

const (
	// streamOpenTimeout is how long to wait for the optional stream of server messages,
	// which never opens behind a buffering proxy.
	streamOpenTimeout = 3 * time.Second
	// A session has one such stream, and a server may be slow to see that the last call's has closed.
	streamConflictTries = 4
	streamConflictPause = 100 * time.Millisecond
)

func (t *transport) skipOptionalStream() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.noOptionalStream = true
}

// openStream reports a network error as a 405, because the SDK would retry the error
// for minutes, whatever the action's time-out. After a 405 the call goes on if the
// stream was optional, and ends if it was not.
func (t *transport) openStream(request *http.Request, cancel func()) *http.Response {
	refused := &http.Response{StatusCode: http.StatusMethodNotAllowed, Header: http.Header{}, Body: http.NoBody, Request: request}
	t.mu.Lock()
	optional := !t.streamOpened && request.Header.Get("Last-Event-Id") == ""
	t.streamOpened = true
	skip := optional && t.noOptionalStream
	t.mu.Unlock()
	if skip {
		return refused
	}
	if optional {
		defer time.AfterFunc(streamOpenTimeout, cancel).Stop()
	}
	for range streamConflictTries {
		response, err := t.network.RoundTrip(request)
		switch {
		case err != nil:
			return refused
		case !optional || response.StatusCode == http.StatusOK:
			t.readMessages(response)
			return response
		}
		_ = response.Body.Close()
		if response.StatusCode != http.StatusConflict || store.Sleep(request.Context(), streamConflictPause) != nil {
			return refused
		}
	}
	t.streamTaken.Store(true)
	return refused
}
