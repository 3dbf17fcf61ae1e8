package demosite_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/internal/demo/demosite"
)

const home = "http://127.0.0.1:8787"

var config = demosite.Config{URL: home, AgentKey: "tg_agent_dummy", AdminKey: "tg_admin_dummy", UserTokenSecret: strings.Repeat("dummy", 8)}

func ask(t *testing.T, method, url string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	site, err := demosite.New(config)
	if err != nil {
		t.Fatal(err)
	}
	request := httptest.NewRequestWithContext(t.Context(), method, url, strings.NewReader("{}"))
	request.Header = header
	reply := httptest.NewRecorder()
	site.ServeHTTP(reply, request)
	for _, secret := range []string{config.AgentKey, config.AdminKey, config.UserTokenSecret} {
		if strings.Contains(reply.Body.String(), secret) {
			t.Errorf("%s gave away %s", url, secret)
		}
	}
	return reply
}

func TestOnlyTheDemosOwnPagesGetAToken(t *testing.T) {
	reply := ask(t, http.MethodPost, home+"/_demo/session", http.Header{"Origin": {home}, "Sec-Fetch-Site": {"same-origin"}})
	if reply.Code != http.StatusOK || !strings.Contains(reply.Body.String(), `"token":"ey`) {
		t.Fatalf("its own page got %d %s", reply.Code, reply.Body)
	}
	for name, header := range map[string]http.Header{
		"no origin":    {},
		"another site": {"Origin": {"https://example.com"}},
		"another port": {"Origin": {"http://127.0.0.1:3000"}},
		"the panel":    {"Origin": {"null"}},
		"cross-site":   {"Origin": {home}, "Sec-Fetch-Site": {"cross-site"}},
	} {
		for _, route := range []string{"session", "chat", "told", "cart", "skip"} {
			if reply := ask(t, http.MethodPost, home+"/_demo/"+route, header); reply.Code != http.StatusForbidden {
				t.Errorf("%s got %d from %s", name, reply.Code, route)
			}
		}
	}
}

func TestNoOtherSiteMayFrameAPage(t *testing.T) {
	for path, want := range map[string]string{
		"/":            "frame-ancestors 'none'",
		"/_demo/phone": "frame-ancestors 'self'",
		"/_demo/panel": "frame-ancestors 'self'; sandbox allow-scripts",
	} {
		policy := ask(t, http.MethodGet, home+path, nil).Header().Get("Content-Security-Policy")
		if !strings.Contains(policy, want) || strings.Contains(policy, "allow-same-origin") {
			t.Errorf("%s has the policy %q, want %q", path, policy, want)
		}
	}
}

func TestScriptsAreBundledWithoutNode(t *testing.T) {
	for _, name := range []string{"chat", "phone", "panel"} {
		if reply := ask(t, http.MethodGet, home+"/_demo/"+name+".js", nil); !strings.Contains(reply.Body.String(), "tapgate-inbox") {
			t.Errorf("%s.js: %d %.300s", name, reply.Code, reply.Body)
		}
	}
}

func TestAnotherNameForTheServerLeadsToItsAddress(t *testing.T) {
	if to := ask(t, http.MethodGet, "http://localhost:8787/", nil).Header().Get("Location"); to != home {
		t.Errorf("localhost led to %q", to)
	}
}
