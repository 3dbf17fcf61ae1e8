package manifest

// MCP is where an app that is an MCP server listens.
type MCP struct {
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers,omitempty"`
	Protocol string            `json:"protocol,omitempty"`
	// Session is how long the server's session lasts. Empty means SessionPerConversation.
	Session string `json:"session,omitempty"`
}

// The values of MCP.Session.
const (
	SessionPerConversation = "conversation"
	SessionPerCall         = "call"
)

// Account is an OAuth 2 provider at which users connect an account.
type Account struct {
	Label        string   `json:"label"`
	AuthorizeURL string   `json:"authorizeUrl"`
	TokenURL     string   `json:"tokenUrl"`
	ClientID     string   `json:"clientId"`
	ClientSecret string   `json:"clientSecret,omitempty"`
	Scopes       []string `json:"scopes,omitempty"`
	// Resource is the API that the tokens are for (RFC 8707).
	Resource string `json:"resource,omitempty"`
}
