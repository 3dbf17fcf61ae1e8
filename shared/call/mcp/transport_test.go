package mcp

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAResumedCallIsRenumberedBothWaysAndSentOnce(t *testing.T) {
	var received, signed []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received = append(received, body...)
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":41,"result":{}}`)
	}))
	defer server.Close()
	session := newTransport(t.Context(), server.Client().Transport, "Acme", nil)
	session.sign = func(_ http.Header, body []byte) error { signed = body; return nil }
	post := func(message string) (string, error) {
		response, err := (&http.Client{Transport: session}).Post(server.URL, "application/json", strings.NewReader(message))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		return string(reply), err
	}
	session.numberCallsAfter(40)
	session.allowOneCall()

	if reply, err := post(`{"id":1,"method":"tools/call"}`); err != nil || reply != `{"jsonrpc":"2.0","id":1,"result":{}}` {
		t.Errorf("the SDK got %s, %v", reply, err)
	}
	if _, err := post(`{"id":2,"method":"tools/call"}`); !errors.Is(err, errSecondCall) {
		t.Errorf("a second call got %v", err)
	}
	_, err := post(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	const sent = `{"id":41,"method":"tools/call"}`
	if err != nil || string(signed) != sent || string(received) != sent+`{"method":"notifications/cancelled","params":{"requestId":41}}` {
		t.Errorf("signed %s and sent %s: %v", signed, received, err)
	}
}
