package account

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const providerTimeout = 10 * time.Second

var (
	// errRefused means that the provider will never take this code or refresh token.
	errRefused = errors.New("the provider refused the grant")
	// errClient is the operator's to mend, and no reason to drop a user's tokens.
	errClient = errors.New("the provider refused the app's clientId or clientSecret")
)

func (a *Accounts) oauthConfig(provider manifest.Account) *oauth2.Config {
	return &oauth2.Config{
		ClientID: provider.ClientID, Scopes: provider.Scopes, RedirectURL: a.config.CallbackURL,
		Endpoint: oauth2.Endpoint{AuthURL: provider.AuthorizeURL, TokenURL: provider.TokenURL},
	}
}

// confidential is oauthConfig with the client's secret.
func (a *Accounts) confidential(ctx context.Context, app *registry.App, key string) (*oauth2.Config, error) {
	config := a.oauthConfig(app.Accounts[key])
	secret, err := slot.Fill(app.Accounts[key].ClientSecret, func(name string) (string, error) {
		secrets, err := a.config.Registry.Secrets(ctx, app)
		if err != nil {
			return "", err
		}
		return secrets.Secret(strings.TrimPrefix(name, manifest.SecretPrefix))
	})
	if err != nil {
		return nil, fmt.Errorf("reading the clientSecret of %s: %w", app.ID, err)
	}
	config.ClientSecret = strings.TrimSpace(secret)
	return config, nil
}

// providerContext outlives the caller: a provider spends a code or a refresh
// token whether or not anyone stays for its answer.
func (a *Accounts) providerContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, a.client), providerTimeout)
}

// exchange trades a code for tokens, and leaves in config the way that the
// provider took the client's secret: by HTTP Basic, as RFC 6749 requires, or
// else in the form. The library's own probing is not used, because it would
// also send each failed refresh twice.
func (a *Accounts) exchange(ctx context.Context, config *oauth2.Config, code, verifier string) (*oauth2.Token, error) {
	ctx, cancel := a.providerContext(ctx)
	defer cancel()
	if config.ClientSecret != "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
		issued, err := config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
		reply, answered := errors.AsType[*oauth2.RetrieveError](err)
		if !answered || reply.Response.StatusCode >= http.StatusInternalServerError || reply.ErrorCode == "invalid_grant" {
			return issued, judge(err)
		}
	}
	config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	issued, err := config.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	return issued, judge(err)
}

// renew sends a refresh token, once.
func (a *Accounts) renew(ctx context.Context, config *oauth2.Config, refreshToken string) (*oauth2.Token, error) {
	ctx, cancel := a.providerContext(ctx)
	defer cancel()
	issued, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	return issued, judge(err)
}

// judge tells a dead grant from a fault. Of the provider's words it keeps only a
// plain error code, since the rest may repeat a token.
func judge(err error) error {
	reply, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, call.ErrNotSent):
		return errors.New("the provider could not be reached")
	case !answered:
		return errors.New("the provider's answer did not arrive, or held no token")
	}
	status := reply.Response.StatusCode
	outage := fmt.Errorf("the provider answered %d", status)
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return outage
	}
	switch reply.ErrorCode {
	case "invalid_client", "incorrect_client_credentials":
		return errClient
	case "invalid_grant", // RFC 6749
		"bad_refresh_token", "bad_verification_code", // GitHub
		"invalid_refresh_token", "token_revoked", "invalid_code", "code_already_used", // Slack
		"interaction_required", "consent_required", "login_required": // OpenID Connect, as Microsoft sends them
		return errRefused
	}
	// Anything else may be a wrong setting or a passing fault, and tokens that are
	// deleted for it cannot be had back.
	if code := reply.ErrorCode; code != "" && len(code) <= 40 && strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") == "" {
		return fmt.Errorf("%w, with the error %s", outage, code)
	}
	return outage
}
