package call_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/call"
)

func TestARedirectNamesItsTargetAndNoCredential(t *testing.T) {
	const answered, unfollowed = "Acme answered 307 Temporary Redirect", " (Tapgate follows no redirect)"
	for location, want := range map[string]string{
		"/mcp/": ", to https://acme.example/mcp/" + unfollowed,
		"https://ana:pw@eu.acme.example/mcp?key=k#t": ", to https://eu.acme.example/mcp" + unfollowed,
		"/s/0123456789abcdef0123456789abcdef/mcp":    ", to https://acme.example/s/…/mcp" + unfollowed,
		"/login;sid=1": ", to https://acme.example/…" + unfollowed,
		"data:,secret": "",
		"":             "",
	} {
		got := call.Replied("Acme", &http.Response{
			StatusCode: http.StatusTemporaryRedirect, Header: http.Header{"Location": {location}},
			Request: httptest.NewRequest(http.MethodPost, "https://acme.example/mcp?key=k", nil),
		})
		if got.Status != call.Unknown || got.Error != answered+want {
			t.Errorf("%s: got %s %q", location, got.Status, got.Error)
		}
	}
}
