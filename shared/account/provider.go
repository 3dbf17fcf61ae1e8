package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

const providerTimeout = 10 * time.Second

var (
	// errRefused means that the provider will never take this code or refresh token.
	errRefused = errors.New("the provider refused the grant")
	// errClient is a fault in the app's settings, so the user's tokens are kept.
	errClient = errors.New("the provider refused the app's clientId or clientSecret")
)

// oauthClient is an app's client at one provider.
type oauthClient struct {
	oauth2.Config
	resource string
}

func (a *Accounts) publicClient(provider manifest.Account) *oauthClient {
	return &oauthClient{resource: provider.Resource, Config: oauth2.Config{
		ClientID: provider.ClientID, Scopes: provider.Scopes, RedirectURL: a.config.CallbackURL,
		Endpoint: oauth2.Endpoint{AuthURL: provider.AuthorizeURL, TokenURL: provider.TokenURL},
	}}
}

// withResource adds the resource, if there is one, to the parameters of a request.
func (c *oauthClient) withResource(options ...oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if c.resource == "" {
		return options
	}
	return append(options, oauth2.SetAuthURLParam("resource", c.resource))
}

// clientWithSecret is the client as the token endpoint needs it.
func (a *Accounts) clientWithSecret(ctx context.Context, app *registry.App, key string) (*oauthClient, error) {
	client := a.publicClient(app.Accounts[key])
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
	client.ClientSecret = strings.TrimSpace(secret)
	return client, nil
}

// providerContext outlives the caller: a provider spends a code or a refresh
// token whether or not anyone stays for its answer.
func (a *Accounts) providerContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, a.client), providerTimeout)
}

// exchange trades a code for tokens, and records in client how the provider took the
// client's secret: by HTTP Basic, as RFC 6749 requires, or else in the form. The library's
// own probing is not used, because it would also send each failed refresh twice.
func (a *Accounts) exchange(ctx context.Context, client *oauthClient, code, verifier string) (*oauth2.Token, error) {
	ctx, cancel := a.providerContext(ctx)
	defer cancel()
	options := client.withResource(oauth2.VerifierOption(verifier))
	if client.ClientSecret != "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
		issued, err := client.Exchange(ctx, code, options...)
		reply, answered := errors.AsType[*oauth2.RetrieveError](err)
		if !answered || reply.Response.StatusCode >= http.StatusInternalServerError || reply.ErrorCode == "invalid_grant" {
			return issued, classify(err)
		}
	}
	client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	issued, err := client.Exchange(ctx, code, options...)
	return issued, classify(err)
}

// renew sends a refresh token, once. The library's own refresh cannot add a resource,
// but its client credentials request takes any grant type and any parameters.
func (a *Accounts) renew(ctx context.Context, client *oauthClient, refreshToken string) (*oauth2.Token, error) {
	ctx, cancel := a.providerContext(ctx)
	defer cancel()
	request := clientcredentials.Config{
		ClientID: client.ClientID, ClientSecret: client.ClientSecret,
		TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refreshToken}},
	}
	if client.resource != "" {
		request.EndpointParams.Set("resource", client.resource)
	}
	issued, err := request.Token(ctx)
	if err != nil {
		return nil, classify(err)
	}
	issued.RefreshToken = cmp.Or(issued.RefreshToken, refreshToken) // not every provider rotates it
	return issued, nil
}

// classify tells a dead grant from a fault. Of the provider's words it keeps only a
// plain error code, since the rest may repeat a token.
func classify(err error) error {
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
	case "invalid_client", // RFC 6749
		"incorrect_client_credentials",           // GitHub
		"invalid_client_id", "bad_client_secret": // Slack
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
