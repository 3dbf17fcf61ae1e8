package manifest

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Target is a digest of where an action is sent, and of what it asks for there. What a
// user approved is sent only while it stays the same. Records hold it, so what goes
// into it must not change between releases.
func (a *App) Target(action *Action) string { return a.target(action, false) }

// HasTarget reports whether the action still goes where a record says. Some stored
// records hold a digest that also covers the incidental.
func (a *App) HasTarget(action *Action, stored string) bool {
	return stored == a.target(action, false) || stored == a.target(action, true)
}

// incidentalHeaders say who is calling or how to answer, and nothing of what to do. Any
// other header may choose a tenant, a credential or a version of the API.
var incidentalHeaders = []string{
	"User-Agent", "From", "Referer", "Accept", "Accept-Language", "Accept-Charset", "Cache-Control", "Pragma",
	"X-Request-Id", "X-Correlation-Id", "Traceparent", "Tracestate", "Baggage",
}

func (a *App) target(action *Action, withIncidental bool) string {
	facts := make([]byte, 0, 256)
	add := func(texts ...string) {
		for _, text := range texts {
			facts = append(append(strconv.AppendInt(facts, int64(len(text)), 10), ':'), text...)
		}
	}
	addHeaders := func(headers map[string]string) {
		if !withIncidental {
			headers = essential(headers)
		}
		add(strconv.Itoa(len(headers)))
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			add(name, headers[name])
		}
	}
	add(a.ID, action.ID)
	switch {
	case action.Client():
		add("client")
	case action.HTTP != nil:
		add("http", action.HTTP.Method, action.HTTP.URL, string(jsonval.Canonical(action.HTTP.Body)))
		addHeaders(action.HTTP.Headers)
	case a.MCP != nil && withIncidental:
		add("mcp", a.MCP.URL, a.MCP.Protocol)
		addHeaders(a.MCP.Headers)
	case a.MCP != nil:
		add("mcp", a.MCP.URL, "")
		addHeaders(a.MCP.Headers)
	default:
		add("signed", a.URL)
	}
	if account, ok := a.Accounts[action.Account]; ok {
		if !withIncidental { // its query only shapes the sign-in page
			account.AuthorizeURL, _, _ = strings.Cut(account.AuthorizeURL, "?")
		}
		add(action.Account, account.AuthorizeURL, account.TokenURL, account.ClientID)
	}
	digest := sha256.Sum256(facts)
	return base64.RawURLEncoding.EncodeToString(digest[:9])
}

func essential(headers map[string]string) map[string]string {
	kept := make(map[string]string, len(headers))
	for name, value := range headers {
		if name = textproto.CanonicalMIMEHeaderKey(name); !slices.Contains(incidentalHeaders, name) {
			kept[name] = value
		}
	}
	return kept
}
