package api_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func TestAQueryIsReadWholeOrRefused(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		routes := map[string]world.Client{
			"/v1/invocations": w.Agent, "/v1/actions": w.Agent, "/v1/cards": w.User("u_1"), "/v1/files": w.User("u_1"), "/v1/admin/apps": w.Admin,
		}
		for path, caller := range routes {
			for query, cause := range map[string]string{
				"app=a&app=b":       `"app" is repeated`,
				"app=&%61pp=b":      `"app" is repeated`,
				"conversation=100%": `"conversation" is malformed: invalid URL escape`,
				"app=a;limit=1":     `"app" is malformed: invalid semicolon`,
				"app=%ff":           `"app" is not UTF-8`,
			} {
				caller.Get(path+"?user=u_1&"+query).Refused(http.StatusBadRequest, "invalid_request").Mentions("detail", cause)
			}
		}
		w.Agent.Get("/v1/invocations?&user=u_1&&conversation=a%3Bb%25+%C3%A9&app=").OK()
		w.As("").Get("/v1/cards?app=a&app=b").Refused(http.StatusUnauthorized, "unauthenticated")
	})
}

func TestABadQueryShowsTheCallbacksPageAndPassesOnNoCode(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		card := w.Agent.Invoke(world.Object{"user": "u_1", "app": "printshop", "action": "list_orders"}).OK().Text("blocks/0/id")
		authorize, err := url.Parse(w.User("u_1").Respond(card, "accept").OK().Text("authorize_url"))
		if err != nil {
			t.Fatal(err)
		}
		callback := strings.TrimPrefix(authorize.Query().Get("redirect_uri"), w.URL) + "?code=first_code&state=" + authorize.Query().Get("state")
		for _, more := range []string{"&code=second_code", "&error=access%denied%", ""} {
			page := w.As("").Get(callback + more)
			isPage := strings.HasPrefix(page.Header.Get("Content-Type"), "text/html")
			if sound := more == ""; !isPage || strings.Contains(string(page.Body), "first_code") != sound || (page.Status == http.StatusOK) != sound {
				t.Errorf("%q: got %d %s", more, page.Status, page.Body)
			}
		}
	}, world.WithDemo)
}
