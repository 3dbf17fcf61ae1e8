package account

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
)

const callbackURL = "https://api.example/prod" + function.CallbackPath

type world struct {
	*testing.T
	*Accounts
	table    *faultyTable
	provider *oauth.Provider
	url      string
	app      *registry.App

	refreshes atomic.Int32
	// intercept, if set, answers refreshes in the provider's place.
	intercept            atomic.Pointer[http.HandlerFunc]
	clockMoved, realTime atomic.Int64
}

// faultyTable hands each write to fault, if there is one.
type faultyTable struct {
	*bolt.Store
	fault func(move store.Move, apply func() (store.Item, error)) (store.Item, error)
}

func (f *faultyTable) Apply(ctx context.Context, key store.Key, move store.Move) (store.Item, error) {
	apply := func() (store.Item, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return f.Store.Apply(ctx, key, move)
	}
	if f.fault != nil {
		return f.fault(move, apply)
	}
	return apply()
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, provider: &oauth.Provider{
		ClientID: "tapgate", ClientSecret: "s3cret/+", RedirectURL: callbackURL, TokenLife: time.Hour, Keep: oauth.InMemory(),
	}}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("grant_type") == "refresh_token" {
			w.refreshes.Add(1)
			if intercept := w.intercept.Load(); intercept != nil {
				(*intercept)(out, r)
				return
			}
		}
		w.provider.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL

	table, err := bolt.Open(filepath.Join(t.TempDir(), "table"))
	w.check(err)
	t.Cleanup(func() { w.check(table.Close()) })
	w.table = &faultyTable{Store: table}
	box := secret.NewBox(secret.Fixed("root"))
	w.Accounts = New(Config{
		Store: w.table, Box: box, Registry: registry.New(table, box), CallbackURL: callbackURL, Local: true,
		Origins: []string{"https://chat.example", "*"},
		Now:     func() time.Time { return time.Now().Add(time.Duration(w.clockMoved.Load())) },
	})
	w.realNow = func() time.Time { return time.Now().Add(time.Duration(w.realTime.Load())) }
	w.apply(func(*manifest.App, *manifest.Account) {})
	w.check(w.config.Registry.SetSecret(t.Context(), "shop", "CLIENT", "s3cret/+", "test"))
	w.apply(func(*manifest.App, *manifest.Account) {})
	return w
}

// apply registers the shop, with a change to its usual manifest.
func (w *world) apply(change func(*manifest.App, *manifest.Account)) {
	w.Helper()
	provider := manifest.Account{
		Label: "Acme", AuthorizeURL: w.url + "/authorize?prompt=consent", TokenURL: w.url + "/token",
		ClientID: "tapgate", ClientSecret: "{{secret.CLIENT}}", Scopes: []string{"read", "write"},
	}
	app := &manifest.App{ID: "shop", Name: "Shop", URL: "https://shop.example/actions", Account: "acme", Actions: []*manifest.Action{
		{ID: "get", HTTP: &manifest.HTTP{Method: "GET", URL: "https://rest.shop.example/{{id}}"}},
	}}
	change(app, &provider)
	app.Accounts = map[string]manifest.Account{"acme": provider}
	_, err := w.config.Registry.PutApp(w.Context(), app, "test")
	w.check(err)
	w.app, err = w.config.Registry.App(w.Context(), "shop")
	w.check(err)
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) wantError(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Errorf("got %v, want %v", err, want)
	}
}

func (w *world) wantRefreshes(want int32) {
	w.Helper()
	if got := w.refreshes.Load(); got != want {
		w.Errorf("%d refreshes, want %d", got, want)
	}
}

func (w *world) signIn(user string) (state, code string) {
	w.Helper()
	link, err := w.Begin(w.Context(), user, w.app, "acme", SignIn{InvocationID: "inv_1"})
	w.check(err)
	callback, err := oauth.Allow(link)
	w.check(err)
	return callback.Query().Get("state"), callback.Query().Get("code")
}

func (w *world) connectAna() *world {
	w.Helper()
	state, code := w.signIn("ana")
	_, err := w.Finish(w.Context(), "ana", state, code)
	w.check(err)
	return w
}

func (w *world) token() (string, error) {
	credential, err := w.Token(w.Context(), "ana", w.app, "acme")
	return credential.AccessToken, err
}

func (w *world) goodToken() string {
	w.Helper()
	token, err := w.token()
	if err != nil || !w.provider.Accepts(token) {
		w.Errorf("got the token %q, %v", token, err)
	}
	return token
}

func (w *world) wantNotConnected() {
	w.Helper()
	_, err := w.token()
	w.wantError(err, ErrNotConnected)
}

func (w *world) expire() *world {
	w.realTime.Add(int64(time.Hour))
	return w
}

// duringRefresh runs do once, after the provider has rotated the token and
// before its answer is sent.
func (w *world) duringRefresh(do func()) {
	w.intercept.Store(new(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.intercept.Store(nil)
		w.provider.ServeHTTP(out, r)
		do()
	})))
}

func (w *world) answerRefreshes(status int, body string) {
	w.intercept.Store(new(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		out.WriteHeader(status)
		_, _ = out.Write([]byte(body))
	})))
}

func atOnce(n int, do func()) {
	var racers sync.WaitGroup
	for range n {
		racers.Go(do)
	}
	racers.Wait()
}
