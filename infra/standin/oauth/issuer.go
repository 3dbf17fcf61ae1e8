package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Issuer is an authorization server as MCP describes one: it publishes its metadata (RFC 8414) and
// registers clients (RFC 7591). Each client gets a Provider of its own.
type Issuer struct {
	URL      string // where it is served
	Resource string // the MCP server that its tokens are for
	// AuthMethod is how clients authenticate: "none" or "client_secret_basic".
	AuthMethod string
	// EditMetadata, if set, changes the metadata before it is sent.
	EditMetadata func(map[string]any)

	mu      sync.Mutex
	clients []*Provider
}

// Clients returns the clients that have registered, oldest first.
func (i *Issuer) Clients() []*Provider {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.clients)
}

func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		i.metadata(w)
	case "/register":
		i.register(w, r)
	default:
		basicID, _, _ := r.BasicAuth()
		for _, client := range i.Clients() {
			if client.ClientID == cmp.Or(basicID, r.FormValue("client_id")) {
				client.ServeHTTP(w, r)
				return
			}
		}
		http.NotFound(w, r)
	}
}

func (i *Issuer) metadata(w http.ResponseWriter) {
	metadata := map[string]any{
		"issuer":                                i.URL,
		"authorization_endpoint":                i.URL + "/authorize",
		"token_endpoint":                        i.URL + "/token",
		"registration_endpoint":                 i.URL + "/register",
		"response_types_supported":              []string{"code"},
		"scopes_supported":                      []string{"offline_access"},
		"code_challenge_methods_supported":      []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{i.AuthMethod},
	}
	if i.EditMetadata != nil {
		i.EditMetadata(metadata)
	}
	writeJSON(w, http.StatusOK, metadata)
}

func (i *Issuer) register(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		RedirectURIs []string `json:"redirect_uris"`
		AuthMethod   string   `json:"token_endpoint_auth_method"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.RedirectURIs) != 1 || asked.AuthMethod != i.AuthMethod {
		writeJSON(w, http.StatusBadRequest, map[string]string{"error": "invalid_client_metadata"})
		return
	}
	client := &Provider{
		Name: "Issuer", ClientID: "client_" + rand.Text(), RedirectURL: asked.RedirectURIs[0],
		Resource: i.Resource, TokenLife: time.Hour, Keep: InMemory(),
	}
	if i.AuthMethod != "none" {
		client.ClientSecret = "secret_" + rand.Text()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.clients = append(i.clients, client)
	writeJSON(w, http.StatusCreated, map[string]string{"client_id": client.ClientID, "client_secret": client.ClientSecret})
}

// Protect serves next only to this issuer's tokens, and publishes the resource's metadata (RFC 9728).
func (i *Issuer) Protect(next http.Handler, scopes ...string) http.Handler {
	const metadataPath = "/resource-metadata"
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case r.URL.Path == metadataPath:
			writeJSON(w, http.StatusOK, map[string]any{"resource": i.Resource, "authorization_servers": []string{i.URL}, "scopes_supported": scopes})
		case slices.ContainsFunc(i.Clients(), func(client *Provider) bool { return client.Accepts(token) }):
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="http://%s%s"`, r.Host, metadataPath))
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}
