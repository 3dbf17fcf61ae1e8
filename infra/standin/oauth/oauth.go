// Package oauth is a small OAuth 2 provider for the demo and for tests. It has
// one client and asks for no password, but is otherwise as strict as a real one:
// it requires PKCE, takes a code once, and rotates refresh tokens, ending a grant
// whose old one comes back.
package oauth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

const codeLife = 10 * time.Minute

// Provider serves GET and POST /authorize, and POST /token.
type Provider struct {
	Name                                string
	ClientID, ClientSecret, RedirectURL string
	TokenLife                           time.Duration
	// Resource is what every request must give as its resource (RFC 8707). If it is empty, none may.
	Resource string
	// Keep runs change alone, and stores what it did.
	Keep func(change func(*Grants)) error
}

// Grants is all that a provider remembers.
type Grants []*Grant

// Grant is one tap on Allow, and what was issued for it.
type Grant struct {
	Code, Challenge string
	Access          string
	Refresh         []string  // only the last still works
	Expires         time.Time // of the code, and then of the access token
}

// InMemory returns a Keep that lasts as long as the process.
func InMemory() func(func(*Grants)) error {
	var lock sync.Mutex
	var grants Grants
	return func(change func(*Grants)) error {
		lock.Lock()
		defer lock.Unlock()
		change(&grants)
		return nil
	}
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case r.URL.Path == "/authorize":
		p.authorize(w, r)
	case r.URL.Path == "/token" && r.Method == http.MethodPost:
		p.token(w, r)
	default:
		http.NotFound(w, r)
	}
}

// Accepts says whether an access token is good now.
func (p *Provider) Accepts(token string) bool {
	var good bool
	err := p.Keep(func(grants *Grants) {
		good = slices.ContainsFunc(*grants, func(g *Grant) bool { return same(g.Access, token) && time.Now().Before(g.Expires) })
	})
	return good && err == nil
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("client_id") != p.ClientID || query.Get("redirect_uri") != p.RedirectURL {
		http.Error(w, "Unknown client_id or redirect_uri.", http.StatusBadRequest)
		return
	}
	back := url.Values{"state": {query.Get("state")}}
	switch {
	case query.Get("response_type") != "code" || query.Get("code_challenge_method") != "S256" || query.Get("code_challenge") == "":
		back.Set("error", "invalid_request")
	case !p.isResource(query["resource"]):
		back.Set("error", "invalid_target")
	case r.Method != http.MethodPost:
		writePage(w, p.Name, query.Get("scope"))
		return
	case r.PostFormValue("answer") != "allow":
		back.Set("error", "access_denied")
	default:
		grant := &Grant{Code: rand.Text(), Challenge: query.Get("code_challenge"), Expires: time.Now().Add(codeLife)}
		back.Set("code", grant.Code)
		if p.Keep(func(grants *Grants) { *grants = append(*grants, grant) }) != nil {
			back.Set("error", "server_error")
		}
	}
	http.Redirect(w, r, p.RedirectURL+"?"+back.Encode(), http.StatusSeeOther)
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	status, reply := http.StatusBadRequest, map[string]any{"error": "invalid_grant"}
	if !p.authenticates(r) {
		status, reply["error"] = http.StatusUnauthorized, "invalid_client"
	} else if err := r.ParseForm(); err != nil {
		reply["error"] = "invalid_request"
	} else if !p.isResource(r.PostForm["resource"]) {
		reply["error"] = "invalid_target"
	} else if err := p.Keep(func(grants *Grants) {
		if grant := p.redeem(*grants, r.PostForm); grant != nil {
			refresh := "refresh_" + rand.Text()
			grant.Access, grant.Refresh, grant.Expires = "access_"+rand.Text(), append(grant.Refresh, refresh), time.Now().Add(p.TokenLife)
			status, reply = http.StatusOK, map[string]any{
				"token_type": "Bearer", "access_token": grant.Access, "refresh_token": refresh, "expires_in": int(p.TokenLife.Seconds()),
			}
		}
	}); err != nil {
		status, reply = http.StatusInternalServerError, map[string]any{"error": "server_error"}
	}
	writeJSON(w, status, reply)
}

func writeJSON(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

// authenticates takes a client's secret by HTTP Basic alone, and a public client's id in the form.
func (p *Provider) authenticates(r *http.Request) bool {
	if p.ClientSecret == "" {
		return r.PostFormValue("client_id") == p.ClientID
	}
	id, escaped, _ := r.BasicAuth()
	secret, _ := url.QueryUnescape(escaped)
	return id == url.QueryEscape(p.ClientID) && same(p.ClientSecret, secret)
}

func (p *Provider) isResource(given []string) bool {
	return slices.Equal(given, strings.Fields(p.Resource))
}

// redeem spends a code or a refresh token, and returns its grant if it was good.
func (p *Provider) redeem(grants Grants, form url.Values) *Grant {
	for _, grant := range grants {
		switch form.Get("grant_type") {
		case "authorization_code":
			if same(grant.Code, form.Get("code")) && time.Now().Before(grant.Expires) && form.Get("redirect_uri") == p.RedirectURL &&
				same(grant.Challenge, oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))) {
				grant.Code = ""
				return grant
			}
		case "refresh_token":
			at := slices.IndexFunc(grant.Refresh, func(token string) bool { return same(token, form.Get("refresh_token")) })
			if at >= 0 && at == len(grant.Refresh)-1 {
				return grant
			} else if at >= 0 {
				*grant = Grant{}
			}
		}
	}
	return nil
}

func same(held, given string) bool {
	return held != "" && subtle.ConstantTimeCompare([]byte(held), []byte(given)) == 1
}
