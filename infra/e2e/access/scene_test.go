package access_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/mcpapp"
)

// Markers are planted where only some callers may look.
const (
	anasOwn     = "ANAS-OWN" // in her conversation, project, arguments and file names
	inResult    = "IN-RESULT"
	inLink      = "IN-LINK"
	inAdminNote = "IN-ADMIN-NOTE"
	appSecret   = "APP-SECRET"
)

const shopManifest = `
id: shop
name: Shop
url: $URL
accounts:
  acme: {label: Acme, authorizeUrl: $PROVIDER/authorize, tokenUrl: $PROVIDER/token, clientId: shop, clientSecret: "{{secret.CLIENT}}"}
actions:
  - {id: pay, risk: destructive}
  - {id: add, undo: {action: remove, args: {}}}
  - {id: remove}
  - {id: flaky, undo: {action: remove, args: {}}}
  - {id: glance, risk: read, runs: client}
  - {id: orders, risk: read, account: acme}
  - {id: print, input: {type: object, properties: {file: {type: string, format: file}}}}
`

// scene is a server on which things of every kind can be made for the user ana.
type scene struct {
	*world.World
	ana     world.Client
	reached atomic.Int64 // requests that came to the MCP app or the OAuth provider
	shop    *world.App
	hook    world.Object           // a webhook's setting
	token   atomic.Pointer[string] // the latest access token that the shop was sent
}

func newScene(w *world.World) *scene {
	s := &scene{World: w, ana: w.User("ana")}
	provider := &oauth.Provider{
		ClientID: "shop", ClientSecret: appSecret, RedirectURL: w.URL + function.CallbackPath, TokenLife: time.Hour, Keep: oauth.InMemory(),
	}
	s.shop = w.App("shop", strings.ReplaceAll(shopManifest, "$PROVIDER", s.serve(provider)))
	w.Admin.Put("/v1/admin/apps/shop/secrets/CLIENT", world.Object{"value": appSecret}).OK()
	for _, action := range []string{"pay", "add", "remove"} {
		s.shop.Answers(action, 200, `{"receipt":"`+inResult+`","_meta":{"chataway/card":{"kind":"notice","title":"Thanks"}}}`)
	}
	s.shop.Answers("flaky", 500, "")
	s.shop.On("orders", func(out http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		s.token.Store(&token)
		_, _ = fmt.Fprintf(out, `{"echo":%q}`, token)
	})
	w.Admin.Put("/v1/admin/apps/asker", world.Object{
		"id": "asker", "name": "Asker", "mcp": world.Object{"url": s.serve(asker()), "protocol": "2026-07-28"},
		"actions": []world.Object{{"id": "form", "risk": "read"}, {"id": "link", "risk": "read"}},
	}).OK()
	s.app("idle")
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	w.T.Cleanup(receiver.Close)
	s.hook = world.Object{"url": receiver.URL}
	return s
}

func (s *scene) serve(handler http.Handler) (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.reached.Add(1)
		handler.ServeHTTP(w, r)
	}))
	s.T.Cleanup(server.Close)
	return server.URL
}

func asker() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "asker"}, nil)
	server.AddReceivingMiddleware(mcpapp.Questions)
	result := func() *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: inResult}}}
	}
	mcp.AddTool(server, &mcp.Tool{Name: "form"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ world.Object) (*mcp.CallToolResult, any, error) {
		_, err := mcpapp.Elicit[world.Object](ctx, "Which?", `{"type":"object","properties":{"tag":{"type":"string"}}}`)
		return result(), nil, err
	})
	mcp.AddTool(server, &mcp.Tool{Name: "link"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ world.Object) (*mcp.CallToolResult, any, error) {
		_, err := mcpapp.Visit(ctx, "Sign here", "https://sign.example/"+inLink)
		return result(), nil, err
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
}

const consoleAction = `{"http":{"method":"POST","url":"https://spare.example/do"}}`

func spareManifest(id string) world.Object {
	return world.Object{"id": id, "name": id, "url": "https://spare.example", "actions": []world.Object{{"id": "one"}}}
}

// app registers one that is never called, and returns its path.
func (s *scene) app(id string) string {
	path := "/v1/admin/apps/" + id
	s.Admin.Put(path, spareManifest(id)).OK()
	s.Admin.Put(path+"/actions/extra", consoleAction).OK()
	s.Admin.Put(path+"/secrets/KEY", world.Object{"value": appSecret}).OK()
	return path
}

func proposal(app, action string) world.Object {
	return world.Object{
		"user": "ana", "app": app, "action": action, "args": world.Object{"note": anasOwn},
		"offered": []string{"remove"}, "conversation": anasOwn, "project": anasOwn,
	}
}

func (s *scene) invoke(app, action string) world.Reply {
	s.T.Helper()
	return s.Agent.Invoke(proposal(app, action)).OK()
}

func (s *scene) invocation(action string) string {
	s.T.Helper()
	return "/v1/invocations/" + s.invoke("shop", action).Text("id")
}

// file uploads one, in a project of its own so that no consent covers it.
func (s *scene) file() (id, project string) {
	s.T.Helper()
	project = anasOwn + rand.Text()
	slot := s.ana.Post("/v1/files", world.Object{"project": project, "name": anasOwn, "size": 2}).OK()
	uploader := s.As("")
	for name, value := range jsonval.Members(slot.JSON("upload/headers")) {
		uploader = uploader.With(name, jsonval.String(value))
	}
	uploader.Put(strings.TrimPrefix(slot.Text("upload/url"), s.URL), "hi").OK()
	return slot.Text("id"), project
}

func (s *scene) savedFile() string {
	id, _ := s.file()
	s.ana.Post("/v1/files/"+id+"/save", world.Object{"to": "library"}).OK()
	return id
}

func (s *scene) consentCard() string {
	printing := proposal("shop", "print")
	id, project := s.file()
	printing["args"], printing["project"] = world.Object{"file": id}, project
	return s.Agent.Invoke(printing).Want("blocks/0/type", "consent_card").Card()
}

func (s *scene) consent() string {
	s.ana.Respond(s.consentCard(), "accept").OK()
	return s.ana.Get("/v1/consents").Text("consents/0/id")
}

func (s *scene) connectCard() string {
	s.ana.Delete("/v1/accounts/shop/acme") // there may be none
	return s.invoke("shop", "orders").Want("blocks/0/type", "connect_card").Card()
}

// flow signs in at the provider, and returns what it sends to the callback.
func (s *scene) flow() url.Values {
	s.T.Helper()
	callback, err := oauth.Allow(s.ana.Respond(s.connectCard(), "accept").OK().Text("authorize_url"))
	if err != nil {
		s.T.Fatal(err)
	}
	return callback.Query()
}

func finishing(flow url.Values) world.Object {
	return world.Object{"state": flow.Get("state"), "code": flow.Get("code")}
}

// connect leaves no other call waiting, which the worker would run while a test looks on.
func (s *scene) connect() string {
	id := s.ana.Post("/v1/connect", finishing(s.quietFlow())).OK().Text("id")
	return s.Agent.Get("/v1/invocations/"+id+"?wait=20").Want("state", "done").Text("id")
}

func (s *scene) quietFlow() url.Values {
	open := s.ana.Get("/v1/cards?limit=100&app=shop")
	for i, kind := range open.Each("cards", "type") {
		if kind == "connect_card" {
			s.ana.Respond(open.Each("cards", "id")[i], "cancel").OK()
		}
	}
	return s.flow()
}

// everything makes one card of each kind, so that a list has something to leak.
func (s *scene) everything() {
	s.invoke("shop", "pay")
	s.invoke("shop", "add")
	s.invoke("shop", "glance")
	s.invoke("asker", "form")
	s.invoke("asker", "link")
	s.consentCard()
	s.connectCard()
}
