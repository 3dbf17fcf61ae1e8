package files_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/function"
)

const shopManifest = `
id: shop
name: Shop
url: $URL
accounts:
  acme: {label: Acme, authorizeUrl: $PROVIDER/authorize, tokenUrl: $PROVIDER/token, clientId: shop, clientSecret: hush, scopes: [orders]}
actions:
  - {id: hours, name: Opening hours, risk: read}
  - {id: orders, name: List orders, risk: read, account: acme}
  - {id: refund, name: Refund, risk: destructive, account: acme}
`

// shop is an app whose orders need an account, with its provider.
type shop struct {
	*world.App
	w         *world.World
	provider  *oauth.Provider
	refreshes atomic.Int32
	// onRefresh may answer in the provider's place.
	onRefresh atomic.Pointer[func(http.ResponseWriter) (answered bool)]
}

// newShop's first token has the life given, and later ones an hour.
func newShop(w *world.World, firstLife time.Duration) *shop {
	s := &shop{w: w, provider: &oauth.Provider{
		ClientID: "shop", ClientSecret: "hush", RedirectURL: w.URL + function.CallbackPath, TokenLife: firstLife, Keep: oauth.InMemory(),
	}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		provider := *s.provider
		if r.PostFormValue("grant_type") == "refresh_token" {
			s.refreshes.Add(1)
			if hook := s.onRefresh.Load(); hook != nil && (*hook)(out) {
				return
			}
			provider.TokenLife = time.Hour
		}
		provider.ServeHTTP(out, r)
	}))
	w.T.Cleanup(server.Close)
	s.App = w.App("shop", strings.ReplaceAll(shopManifest, "$PROVIDER", server.URL))
	for _, action := range []string{"orders", "refund"} {
		s.On(action, func(out http.ResponseWriter, r *http.Request) {
			token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			if !s.provider.Accepts(token) {
				out.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(out, `{"echo":"`+token+`"}`)
		})
	}
	return s
}

func proposal(user, action string) world.Object {
	return world.Object{"user": user, "app": "shop", "action": action}
}

func (s *shop) invoke(user, action string) world.Reply {
	s.w.T.Helper()
	return s.w.Agent.Invoke(proposal(user, action))
}

// allow signs in at the provider, and returns the callback's query.
func allow(w *world.World, accepted world.Reply) url.Values {
	w.T.Helper()
	callback, err := oauth.Allow(accepted.OK().Text("authorize_url"))
	if err != nil {
		w.T.Fatal(err)
	}
	return callback.Query()
}

func finish(user world.Client, callback url.Values) world.Reply {
	user.T.Helper()
	return user.Post("/v1/connect", world.Object{"state": callback.Get("state"), "code": callback.Get("code")})
}

func connect(w *world.World, user world.Client, waiting world.Reply) world.Reply {
	w.T.Helper()
	return finish(user, allow(w, user.Respond(waiting.Card(), "accept"))).OK()
}
