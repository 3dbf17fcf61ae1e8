package mcp

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
)

// The transport carries the session's id itself. The SDK never sees it, because
// the SDK cannot be given one, and ends any session that it knows of.
const (
	sessionHeader  = "Mcp-Session-Id"
	protocolHeader = "Mcp-Protocol-Version"
)

// join makes the transport go on where an earlier call left a session.
func (t *transport) join(kept *sessions.Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sessionID, t.idOffset, t.lastID, t.asked = kept.ID, kept.LastRequestID, kept.LastRequestID, slices.Clone(kept.Questions)
	t.askedEarlier = kept.Questions
}

// progress is what join needs in the next call.
func (t *transport) progress() (sessionID string, lastID int64, asked []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sessionID, t.lastID, slices.Clone(t.asked)
}

func (t *transport) hasSession() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sessionID != ""
}

// headerFor adds the app's headers and the session's id to the SDK's.
func (t *transport) headerFor(fromSDK http.Header) http.Header {
	header := http.Header{}
	maps.Copy(header, t.header)
	maps.Copy(header, fromSDK)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sessionID != "" {
		header.Set(sessionHeader, t.sessionID)
	}
	return header
}

func (t *transport) takeSessionID(current *exchange, response *http.Response) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if current.method == methodInitialize {
		t.sessionID = response.Header.Get(sessionHeader)
	}
	response.Header.Del(sessionHeader)
}

// endSession is a courtesy to the server, so its reply does not matter.
func (t *transport) endSession(address string, session *sessions.Session) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, address, nil)
	if err != nil || session.ID == "" {
		return
	}
	maps.Copy(request.Header, t.header)
	request.Header.Set(sessionHeader, session.ID)
	if session.Protocol != "" {
		request.Header.Set(protocolHeader, session.Protocol)
	}
	if response, err := t.network.RoundTrip(request); err == nil {
		_ = response.Body.Close()
	}
}
