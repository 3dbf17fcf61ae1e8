package account

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestOnlyTheUserWhoBeganAFlowFinishesItOnce(t *testing.T) {
	w := newWorld(t)
	w.wantNotConnected()
	state, code := w.signIn("ana")
	for _, wrong := range [][2]string{{"ben", state}, {"ben", string(store.OwnerOf("ben")) + state[store.DigestLength:]}, {"ana", state + "x"}, {"ana", ""}} {
		_, err := w.Finish(t.Context(), wrong[0], wrong[1], code)
		w.wantError(err, problem.NotFound)
	}
	w.wantNotConnected()

	var finished atomic.Int32
	atOnce(16, func() {
		grant, err := w.Finish(t.Context(), "ana", state, code)
		if err == nil {
			finished.Add(1)
		} else {
			w.wantError(err, problem.Conflict)
		}
		if grant != (Grant{"shop", "acme", "inv_1"}) {
			t.Errorf("got %+v", grant)
		}
	})
	if finished.Load() != 1 {
		t.Errorf("finished %d times", finished.Load())
	}
	w.goodToken()
	_, err := w.Token(t.Context(), "ben", w.app, "acme")
	w.wantError(err, ErrNotConnected)
}

func TestACodeIsNoUseInAnotherFlow(t *testing.T) {
	w := newWorld(t)
	_, anasCode := w.signIn("ana")
	state, code := w.signIn("ben")
	_, err := w.Finish(t.Context(), "ben", state, anasCode)
	w.wantError(err, problem.InvalidRequest)
	_, err = w.Finish(t.Context(), "ben", state, code)
	w.check(err)
}

func TestAFlowEndsWithTimeOrAChangeOfProvider(t *testing.T) {
	w := newWorld(t)
	state, code := w.signIn("ana")
	w.apply(func(_ *manifest.App, p *manifest.Account) { p.TokenURL = w.url + "/elsewhere" })
	_, err := w.Finish(t.Context(), "ana", state, code)
	w.wantError(err, problem.Conflict)
	w.clockMoved.Add(int64(flowTime))
	_, err = w.Finish(t.Context(), "ana", state, code)
	w.wantError(err, problem.NotFound)
}

func TestAWrongClientSecretIsNamed(t *testing.T) {
	w := newWorld(t)
	w.apply(func(_ *manifest.App, p *manifest.Account) { p.ClientSecret = "wrong" })
	state, code := w.signIn("ana")
	if _, err := w.Finish(t.Context(), "ana", state, code); !errors.Is(err, problem.Unavailable) || !strings.Contains(err.Error(), "client id or secret") {
		t.Errorf("got %v", err)
	}
}

func TestACodeGoesBackOnlyToAnAllowedOrigin(t *testing.T) {
	w := newWorld(t)
	for link, allowed := range map[string]bool{
		"https://chat.example/c/1?x=1": true, "https://CHAT.example": true, "https://api.example/console": true,
		"https://other.example/": false, "http://chat.example/": false, "https://chat.example:444/": false,
		"https://chat.example.other.example/": false, "https://chat.example@other.example/": false, `https://chat.example\@other.example/`: false,
		"//chat.example/": false, "/c/1": false, "*": false, "https://chat.example/\r\nX: y": false,
	} {
		_, err := w.Begin(t.Context(), "ana", w.app, "acme", SignIn{InvocationID: "inv_1", ReturnURL: link})
		if allowed && err != nil || !allowed && !errors.Is(err, problem.InvalidContent) {
			t.Errorf("%q: got %v", link, err)
		}
	}
}

func TestTheTableHoldsNoSecret(t *testing.T) {
	w := newWorld(t)
	state, code := w.signIn("ana")
	_, err := w.Finish(t.Context(), "ana", state, code)
	w.check(err)
	w.expire().goodToken()
	_, held, err := w.read(t.Context(), "ana", w.app, "acme")
	w.check(err)
	w.check(w.table.Scan(t.Context(), func(item store.Item) error {
		for _, secret := range []string{held.Access, held.Refresh, "s3cret", state, code} {
			if strings.Contains(fmt.Sprint(item), secret) {
				t.Errorf("%s is in %v", secret, item)
			}
		}
		return nil
	}))
}

// mockoidc is another's reading of OAuth, and takes the secret only in the form.
func TestAProviderThatRefusesBasicAuthentication(t *testing.T) {
	w := newWorld(t)
	other, err := mockoidc.NewServer(nil)
	w.check(err)
	w.check(other.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.FormValue("grant_type") == "refresh_token" {
				w.refreshes.Add(1)
			}
			next.ServeHTTP(out, r)
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.check(err)
	w.check(other.Start(listener, nil))
	defer func() { w.check(other.Shutdown()) }()
	w.apply(func(_ *manifest.App, p *manifest.Account) {
		*p = manifest.Account{
			AuthorizeURL: other.AuthorizationEndpoint(), TokenURL: other.TokenEndpoint(),
			ClientID: other.ClientID, ClientSecret: other.ClientSecret, Scopes: []string{"openid"},
		}
	})

	token, err := w.connectAna().token()
	w.check(err)
	w.check(w.Rejected(t.Context(), "ana", w.app, "acme", token))
	_, err = w.token()
	w.check(err)
	w.wantRefreshes(1)
}
