package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// ErrNoRegistration means that a person must create the client at the provider.
var ErrNoRegistration = errors.New("the authorization server does not register clients")

// Client is a registered OAuth client. Its ClientSecret is empty if it is public, and must not go into a draft.
type Client = oauthex.ClientRegistrationResponse

// Register creates a client (RFC 7591) with one redirect URI. For a deployment, that is its API's URL
// and function.CallbackPath. It asks for a public client if the provider has them, which leaves no secret to keep.
func (p *Provider) Register(ctx context.Context, redirectURL string) (*Client, error) {
	if p.metadata.RegistrationEndpoint == "" {
		return nil, ErrNoRegistration
	}
	method, err := authMethod(p.metadata.TokenEndpointAuthMethodsSupported)
	if err != nil {
		return nil, err
	}
	grants := []string{"authorization_code"}
	if offered := p.metadata.GrantTypesSupported; len(offered) == 0 || slices.Contains(offered, "refresh_token") {
		grants = append(grants, "refresh_token")
	}
	client, err := oauthex.RegisterClient(ctx, p.metadata.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "Tapgate", RedirectURIs: []string{redirectURL}, ApplicationType: applicationType(redirectURL),
		TokenEndpointAuthMethod: method, GrantTypes: grants, ResponseTypes: []string{"code"}, Scope: strings.Join(p.Account.Scopes, " "),
	}, p.network)
	if refusal, ok := errors.AsType[*oauthex.ClientRegistrationError](err); ok {
		return nil, fmt.Errorf("the authorization server refused to register a client: %q", strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription))
	} else if err != nil { // its text may quote a reply that holds a secret
		return nil, errors.New("the authorization server did not register a client")
	}
	return client, nil
}

func authMethod(offered []string) (string, error) {
	if len(offered) == 0 {
		return "client_secret_basic", nil // RFC 8414's default
	}
	for _, method := range []string{"none", "client_secret_basic", "client_secret_post"} {
		if slices.Contains(offered, method) {
			return method, nil
		}
	}
	return "", fmt.Errorf("the authorization server authenticates clients only by %q, which Tapgate cannot do", offered)
}

// applicationType is "native" for a redirect to this machine, which OpenID providers refuse to a web client.
func applicationType(redirectURL string) string {
	if address, err := url.Parse(redirectURL); err == nil {
		if ip, _ := netip.ParseAddr(address.Hostname()); ip.IsLoopback() || address.Hostname() == "localhost" {
			return "native"
		}
	}
	return "web"
}
