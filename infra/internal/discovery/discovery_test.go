package discovery

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// newIssuer starts an authorization server, and the MCP server at its Resource.
func newIssuer(t *testing.T, authMethod string) *oauth.Issuer {
	tools := sdk.NewServer(&sdk.Implementation{Name: "crm"}, nil)
	tools.AddTool(&sdk.Tool{Name: "search", InputSchema: map[string]string{"type": "object"}}, nil)
	issuer := &oauth.Issuer{AuthMethod: authMethod}
	issuer.URL = serve(t, issuer)
	issuer.Resource = serve(t, issuer.Protect(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil), "contacts")) + "/mcp"
	return issuer
}

func discover(t *testing.T, serverURL string) *Provider {
	t.Helper()
	provider, err := Discover(t.Context(), serverURL)
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// browser allows the sign-in, and edits the provider's answer before it follows it.
func browser(t *testing.T, edit func(url.Values)) func(string) {
	return func(authorizeURL string) {
		callback, err := oauth.Allow(authorizeURL)
		if err != nil {
			t.Fatal(err)
		}
		answer := callback.Query()
		edit(answer)
		for _, query := range []string{"state=stray&code=stray", answer.Encode()} {
			callback.RawQuery = query
			reply, err := http.Get(callback.String())
			if err != nil {
				t.Fatal(err)
			}
			_ = reply.Body.Close()
		}
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestFromA401ToToolsAndAClient(t *testing.T) {
	for _, method := range []string{"none", "client_secret_basic"} {
		t.Run(method, func(t *testing.T) {
			issuer := newIssuer(t, method)
			if _, err := mcp.Describe(t.Context(), issuer.Resource, nil); !errors.Is(err, mcp.ErrUnauthorized) {
				t.Fatalf("with no token: %v", err)
			}
			provider := discover(t, issuer.Resource)
			if diff := cmp.Diff(manifest.Account{
				Label: "127.0.0.1", AuthorizeURL: issuer.URL + "/authorize", TokenURL: issuer.URL + "/token",
				Scopes: []string{"contacts", "offline_access"}, Resource: issuer.Resource,
			}, provider.Account); diff != "" || len(issuer.Clients()) > 0 {
				t.Error(diff, issuer.Clients())
			}

			token, err := provider.SignIn(t.Context(), browser(t, func(url.Values) {}))
			if err != nil {
				t.Fatal(err)
			}
			if server, err := mcp.Describe(t.Context(), issuer.Resource, http.Header{"Authorization": {"Bearer " + token}}); err != nil || len(server.Tools) != 1 {
				t.Errorf("with the token: %v, %v", server, err)
			}

			const callback = "https://api.example/v1/connect/callback"
			client, err := provider.Register(t.Context(), callback)
			if err != nil {
				t.Fatal(err)
			}
			if known := issuer.Clients()[1]; known.ClientID != client.ClientID || known.ClientSecret != client.ClientSecret || known.RedirectURL != callback {
				t.Errorf("got %+v, and the provider has %+v", client, known)
			}
		})
	}
}

func TestWhereMetadataIsFound(t *testing.T) {
	const atPath, atRoot = resourceMetadataPath + "/mcp", resourceMetadataPath
	issuer := newIssuer(t, "none")
	for name, c := range map[string]struct{ challenge, path, resource, scopes, fault string }{
		"at the server's path":       {"", atPath, "SELF/mcp", "all offline_access", ""},
		"at the root":                {"", atRoot, "SELF/", "all offline_access", ""},
		"with the challenge's scope": {`Basic realm="x", Bearer scope="a b", resource_metadata="SELF/m"`, "/m", "SELF/mcp", "a b offline_access", ""},
		"for another server":         {"", atPath, "https://bank.example/mcp", "", `is for "https://bank.example/mcp"`},
		"for another path":           {"", atRoot, "SELF/other", "", "/other\", and not for"},
		"for the origin, elsewhere":  {`Bearer resource_metadata="SELF/m"`, "/m", "SELF", "", "and not for"},
		"named but missing":          {`Bearer resource_metadata="SELF/gone"`, atPath, "SELF/mcp", "", "it answered 401"},
		"nowhere":                    {"Bearer", "/m", "SELF/mcp", "", ErrNoOAuth.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			self := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fill := strings.NewReplacer("SELF", "http://"+r.Host).Replace
				if r.URL.Path == c.path {
					_, _ = fmt.Fprintf(w, `{"resource":%q,"authorization_servers":[%q],"scopes_supported":["all"]}`, fill(c.resource), issuer.URL)
					return
				}
				w.Header().Set("WWW-Authenticate", fill(c.challenge))
				w.WriteHeader(http.StatusUnauthorized)
			}))
			if c.fault != "" {
				_, err := Discover(t.Context(), self+"/mcp")
				wantError(t, err, c.fault)
			} else if got := discover(t, self+"/mcp?key=k").Account; got.Resource != strings.ReplaceAll(c.resource, "SELF", self) || strings.Join(got.Scopes, " ") != c.scopes {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAServerMayBeItsOwnAuthorizationServer(t *testing.T) {
	issuer := newIssuer(t, "none")
	if got := discover(t, issuer.URL+"/mcp").Account; got.TokenURL != issuer.URL+"/token" || got.Resource != issuer.URL+"/mcp" || len(got.Scopes) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestAProviderThatCannotBeUsed(t *testing.T) {
	for fault, c := range map[string]struct {
		key   string
		value any
	}{
		"does not match issuer":     {"issuer", "https://other.example"},
		"PKCE":                      {"code_challenge_methods_supported", []string{"plain"}},
		"needs HTTPS addresses":     {"token_endpoint", ""},
		"disallowed scheme":         {"authorization_endpoint", "javascript:alert(1)"},
		"does not register clients": {"registration_endpoint", ""},
		"private_key_jwt":           {"token_endpoint_auth_methods_supported", []string{"private_key_jwt"}},
		"invalid_client_metadata":   {"token_endpoint_auth_methods_supported", []string{"client_secret_post"}},
	} {
		issuer := newIssuer(t, "none")
		issuer.EditMetadata = func(metadata map[string]any) { metadata[c.key] = c.value }
		provider, err := Discover(t.Context(), issuer.Resource)
		if err == nil {
			_, err = provider.Register(t.Context(), "https://api.example/callback")
		}
		wantError(t, err, fault)
	}
}

func TestAServerOnHTTPSCannotNameAPlainProvider(t *testing.T) {
	wantError(t, checkProvider(&oauthex.AuthServerMeta{
		AuthorizationEndpoint: "https://id.example/authorize", TokenEndpoint: "http://127.0.0.1/token", CodeChallengeMethodsSupported: []string{"S256"},
	}, &url.URL{Scheme: "https"}), "needs HTTPS addresses")
}

func TestASignInThatGoesWrong(t *testing.T) {
	provider := discover(t, newIssuer(t, "none").Resource)
	for fault, edit := range map[string]func(url.Values){
		`refused: "access_denied"`:            func(answer url.Values) { answer.Del("code"); answer.Set("error", "access_denied") },
		`answered by "https://other.example"`: func(answer url.Values) { answer.Set("iss", "https://other.example") },
		`400 "invalid_grant"`:                 func(answer url.Values) { answer.Set("code", "spent") },
	} {
		_, err := provider.SignIn(t.Context(), browser(t, edit))
		wantError(t, err, fault)
	}
}
