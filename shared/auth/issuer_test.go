package auth_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/secret"
)

type provider struct {
	*mockoidc.MockOIDC
	requests atomic.Int64
	down     atomic.Bool
	auth     *auth.Authenticator
}

func startProvider(t *testing.T) *provider {
	p := &provider{MockOIDC: must.Get(mockoidc.NewServer(nil))}
	_ = p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.requests.Add(1); p.down.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	if err := p.Start(must.Get(net.Listen("tcp", "127.0.0.1:0")), nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Shutdown() })
	p.auth = auth.New(auth.Config{Issuer: p.Issuer(), UserTokenSecret: secret.Fixed("shared"), Local: true})
	return p
}

func (p *provider) token(key *mockoidc.Keypair) string {
	return must.Get(key.SignJWT(claims(jwt.MapClaims{"iss": p.Issuer()})))
}

func (p *provider) wantFetches(t *testing.T, want int64) {
	t.Helper()
	if got := p.requests.Load(); got != 2*want { // discovery, then the keys
		t.Errorf("%d requests, want %d", got, 2*want)
	}
}

func TestOnlyTheIssuersOwnAsymmetricTokensPass(t *testing.T) {
	p := startProvider(t)
	p.wantFetches(t, 0)
	wantCaller(t, p.auth, p.token(p.Keypair), user1)

	issued := jwt.MapClaims{"iss": p.Issuer()}
	forger := must.Get(mockoidc.RandomKeypair(2048))
	forger.Kid = must.Get(p.Keypair.KeyID())
	wantRefused(t, p.auth, p.token(forger), "signature")
	wantRefused(t, p.auth, sign(jwt.SigningMethodHS256, []byte("shared"), issued), "signed with RS256")
	wantRefused(t, p.auth, sign(jwt.SigningMethodHS256, must.Get(x509.MarshalPKIXPublicKey(p.Keypair.PublicKey)), issued), "signed with RS256")
	wantRefused(t, p.auth, sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, issued), "signed with RS256")
	wantRefused(t, p.auth, must.Get(p.Keypair.SignJWT(claims(nil))), "iss")
	wantRefused(t, p.auth, must.Get(p.Keypair.SignJWT(claims(jwt.MapClaims{"iss": "https://other.example"}))), "iss")
	wantRefused(t, p.auth, must.Get(p.Keypair.SignJWT(claims(jwt.MapClaims{"iss": p.Issuer(), "aud": p.ClientID}))), "aud")
	wantRefused(t, p.auth, must.Get(p.Keypair.SignJWT(claims(jwt.MapClaims{"iss": p.Issuer(), "exp": 1}))), "expired")
	p.wantFetches(t, 1)
}

func TestANewKeyIsFetchedButStrangersCannotFloodTheIssuer(t *testing.T) {
	p := startProvider(t)
	old, next := p.Keypair, must.Get(mockoidc.RandomKeypair(2048))
	wantCaller(t, p.auth, p.token(old), user1)
	p.auth.Advance(time.Minute)
	stranger := p.token(next)
	for range 20 {
		wantRefused(t, p.auth, stranger, "signature")
	}
	p.wantFetches(t, 2)

	p.Keypair = next
	p.auth.Advance(time.Minute)
	wantCaller(t, p.auth, p.token(next), user1)
	p.Keypair = old
	p.auth.Advance(11 * time.Minute)
	wantRefused(t, p.auth, p.token(next), "signature") // withdrawn
}

func TestAnIssuersOutageIsNeverA401(t *testing.T) {
	p := startProvider(t)
	token := p.token(p.Keypair)
	p.down.Store(true)
	wantOutage(t, p.auth, token)
	p.down.Store(false)
	p.auth.Advance(time.Minute)
	wantCaller(t, p.auth, token, user1)

	p.down.Store(true)
	p.auth.Advance(time.Hour)
	wantCaller(t, p.auth, token, user1)
	wantOutage(t, p.auth, p.token(must.Get(mockoidc.RandomKeypair(2048))))
	p.auth.Advance(6 * time.Hour)
	wantOutage(t, p.auth, token)
}

func TestAPlainHTTPIssuerIsOnlyForLocalUse(t *testing.T) {
	p := startProvider(t)
	wantOutage(t, auth.New(auth.Config{Issuer: p.Issuer()}), p.token(p.Keypair))
	p.wantFetches(t, 0)
}

func TestKeysThatAreNotUnderstoodAreSkipped(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer": "http://%[1]s/", "jwks_uri": "http://%[1]s/keys", "keys": [
			{"kty": "AKP", "kid": "a"}, {"kty": "oct", "kid": "b", "k": "c2VjcmV0"}, {"kty": "OKP", "crv": "Ed25519", "x": %q}]}`,
			r.Host, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer server.Close()
	token := sign(jwt.SigningMethodEdDSA, private, jwt.MapClaims{"iss": server.URL + "/"})
	wantCaller(t, auth.New(auth.Config{Issuer: server.URL + "/", Local: true}), token, user1)
	wantOutage(t, auth.New(auth.Config{Issuer: server.URL, Local: true}), token) // it calls itself something else
}
