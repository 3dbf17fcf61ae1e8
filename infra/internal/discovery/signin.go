package discovery

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
)

// SignIn gets an access token for the person at this machine, since a server lists its tools only to
// someone who has signed in. It registers a client for that alone, gives show the address to open
// in a browser, and waits on loopback (RFC 8252) until the provider answers or ctx ends.
func (p *Provider) SignIn(ctx context.Context, show func(authorizeURL string)) (accessToken string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("listening for the sign-in: %w", err)
	}
	state, answers := rand.Text(), make(chan url.Values, 1)
	callback := &http.Server{Handler: receiveAnswer(state, answers), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = callback.Serve(listener) }()
	defer func() { _ = callback.Close() }()

	redirectURL := "http://" + listener.Addr().String() + "/callback"
	client, err := p.Register(ctx, redirectURL)
	if err != nil {
		return "", err
	}
	config := oauth2.Config{
		ClientID: client.ClientID, ClientSecret: client.ClientSecret, RedirectURL: redirectURL, Scopes: p.Account.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: p.Account.AuthorizeURL, TokenURL: p.Account.TokenURL},
	}
	if client.ClientSecret == "" || client.TokenEndpointAuthMethod == "client_secret_post" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	verifier, resource := oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", p.Account.Resource)
	show(config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), resource))

	var answer url.Values
	select {
	case answer = <-answers:
	case <-ctx.Done():
		return "", fmt.Errorf("waiting for the sign-in: %w", ctx.Err())
	}
	if err := p.checkAnswer(answer); err != nil {
		return "", err
	}
	token, err := config.Exchange(context.WithValue(ctx, oauth2.HTTPClient, p.network), answer.Get("code"), oauth2.VerifierOption(verifier), resource)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // the rest of its reply may repeat the code
		return "", fmt.Errorf("the authorization server gave no token: it answered %d %q", refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return "", fmt.Errorf("asking for a token: %w", err)
	}
	return token.AccessToken, nil
}

// receiveAnswer passes on the first request that has the state. It flushes its reply first, because the server is then closed.
func receiveAnswer(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		const page = "You can close this page, and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		_, _ = io.WriteString(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
}

// checkAnswer compares the issuer as RFC 9207 says, so that another provider's code is not sent to this one.
func (p *Provider) checkAnswer(answer url.Values) error {
	if (answer.Has("iss") || p.metadata.AuthorizationResponseIssParameterSupported) && answer.Get("iss") != p.metadata.Issuer {
		return fmt.Errorf("the sign-in was answered by %q, and not by %q", answer.Get("iss"), p.metadata.Issuer)
	}
	if answer.Get("code") == "" {
		return fmt.Errorf("the sign-in was refused: %q", answer.Get("error"))
	}
	return nil
}
