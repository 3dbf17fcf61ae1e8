package account

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestTheResourceGoesInEveryRequest(t *testing.T) {
	w := newWorld(t)
	w.provider.Resource = "https://shop.example/mcp" // it refuses any request without this
	w.apply(func(_ *manifest.App, account *manifest.Account) { account.Resource = w.provider.Resource })
	first := w.connectAna().goodToken()
	if w.expire().goodToken() == first {
		t.Error("the token was not refreshed")
	}
	w.wantRefreshes(1)
}

func TestANewResourceNeedsANewSignIn(t *testing.T) {
	w := newWorld(t).connectAna()
	w.apply(func(_ *manifest.App, account *manifest.Account) { account.Resource = "https://shop.example/mcp" })
	w.wantNotConnected()
}

func TestTokenRepliesAsProvidersWriteThem(t *testing.T) {
	const (
		user    = `"authed_user":{"id":"U1","access_token":"first","token_type":"user","refresh_token":"again","expires_in":600}`
		bot     = `"access_token":"bot","token_type":"bot","refresh_token":"bot-again","expires_in":43200`
		renewed = `{"ok":true,"access_token":"second","token_type":"user","expires_in":600}`
	)
	for name, c := range map[string]struct{ contentType, connected, refreshed, later string }{
		"Slack, a user":            {"application/json", `{"ok":true,"team":{"id":"T1"},` + user + `}`, renewed, "second"},
		"Slack, a user and a bot":  {"application/json", `{"ok":true,` + bot + `,` + user + `}`, renewed, "second"},
		"Slack, a lasting user":    {"application/json", `{"ok":true,"access_token":"bot","expires_in":600,"authed_user":{"id":"U1","access_token":"first"}}`, "", "first"},
		"Slack, a bot":             {"application/json", `{"ok":true,"access_token":"first","authed_user":{"id":"U1"}}`, "", "first"},
		"GitHub, in a form":        {"application/x-www-form-urlencoded", "access_token=first&refresh_token=again&expires_in=600", "access_token=second&refresh_token=again&expires_in=600", "second"},
		"Google, with no rotation": {"application/json", `{"access_token":"first","refresh_token":"again","expires_in":600}`, `{"access_token":"second","expires_in":600}`, "second"},
	} {
		t.Run(name, func(t *testing.T) {
			provider := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				out.Header().Set("Content-Type", c.contentType)
				switch {
				case r.PostFormValue("grant_type") == "authorization_code":
					_, _ = io.WriteString(out, c.connected)
				case r.PostForm.Encode() == "grant_type=refresh_token&refresh_token=again":
					_, _ = io.WriteString(out, c.refreshed)
				default:
					t.Errorf("the provider got %s", r.PostForm.Encode())
				}
			}))
			defer provider.Close()
			w := newWorld(t)
			w.apply(func(_ *manifest.App, account *manifest.Account) { account.TokenURL = provider.URL })
			w.connectAna()
			for _, want := range []string{"first", c.later, c.later} {
				if got, err := w.token(); got != want || err != nil {
					t.Errorf("got %q, %v, want %q", got, err, want)
				}
				w.expire()
			}
		})
	}
}
