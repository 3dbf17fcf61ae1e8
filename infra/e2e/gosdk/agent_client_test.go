package gosdk_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

func TestAWriteAsksUnlessTheLineIsDeclared(t *testing.T) {
	s := newShop(t, 0)
	drawing := s.client.WithBlocks("action_done")
	want(t, s.propose("k1", "add", `{"item": "tea"}`).State, agent.Waiting)
	s.app.WantCalls("add", 0)

	done := must(drawing.Invoke(t.Context(), proposal("k2", "add", `{"item": "<tea>", "amount": 1.50}`)))
	want(t, s.app.WantCalls("add", 1)[0].Args, `{"item":"<tea>","amount":1.50}`)
	want(t, string(done.Result), `{"id":9007199254740993,"total":1.50}`)
	want(t, done.Blocks[0].Type, "action_done")
	want(t, len(must(drawing.Get(t.Context(), done.ID)).Blocks), 1)
	want(t, len(must(s.client.Get(t.Context(), done.ID)).Blocks), 0)
}

func TestALostReplyIsFetchedAgainAndRunsNothing(t *testing.T) {
	s := newShop(t, 0)
	s.network.loses(2, http.MethodPost)
	done := must(s.client.WithBlocks("action_done").Invoke(t.Context(), proposal("schlüssel", "add", `{"item": "tea"}`)))
	want(t, done.State, agent.Done)
	want(t, done.Key, "schlüssel")
	s.app.WantCalls("add", 1)
}

func TestARefusalNamesItsCause(t *testing.T) {
	s := newShop(t, 0)
	_, err := s.client.Invoke(t.Context(), proposal("k1", "add", `{"item": 5}`))
	failure := wantCode(t, err, "invalid_args")
	want(t, fmt.Sprintf("%d %s %t", failure.Status, failure.Fields[0].Pointer, failure.InDoubt), "422 /item false")

	_, err = s.client.Invoke(t.Context(), proposal("", "look", `{}`))
	wantCode(t, err, "invalid_request")
	s.propose("k2", "look", `{}`)
	_, err = s.client.Invoke(t.Context(), proposal("k2", "look", `{"other": 1}`))
	wantCode(t, err, "idempotency_key_reused")
	for _, id := range []string{"", "..", "../actions", "inv_none"} {
		_, err = s.client.Get(t.Context(), id)
		wantCode(t, err, "not_found")
	}
}

func TestAWaitThatIsGivenUpLeavesTheCardOpen(t *testing.T) {
	s := newShop(t, 0)
	asked := s.propose("k1", "pay", `{"amount": 5}`)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.network.before = func(r *http.Request) {
		if r.URL.Query().Has("wait") {
			cancel()
		}
	}
	still, err := s.client.Wait(ctx, asked)
	want(t, still.State, agent.Waiting)
	want(t, errors.Is(err, context.Canceled), true)

	s.network.before = func(r *http.Request) {
		if r.URL.Query().Has("wait") {
			s.User("u_1").Respond(asked.Blocks[0].ID, "accept").OK()
		}
	}
	want(t, must(s.client.Wait(t.Context(), asked)).State, agent.Done)
	s.app.WantCalls("pay", 1)
}

func TestAWithdrawnCardCannotRun(t *testing.T) {
	s := newShop(t, 0)
	asked := s.propose("k1", "pay", `{}`)
	s.network.loses(1, http.MethodPost)
	want(t, must(s.client.Withdraw(t.Context(), asked.ID)).State, agent.Withdrawn)
	s.User("u_1").Respond(asked.Blocks[0].ID, "accept").Refused(http.StatusConflict, "already_answered")
	s.app.WantCalls("pay", 0)

	_, err := s.client.Withdraw(t.Context(), s.propose("k2", "look", `{}`).ID)
	wantCode(t, err, "already_claimed")
}

func TestHistoryCrossesPages(t *testing.T) {
	s := newShop(t, 0)
	for i := range 53 {
		look := proposal(fmt.Sprint(i), "look", `{}`)
		if i > 0 {
			look.Conversation = "a&b c"
		}
		must(s.client.Invoke(t.Context(), look))
		s.Advance(time.Second)
	}
	next := 52
	for invocation, err := range s.client.History(t.Context(), "u_1", agent.Filter{Conversation: "a&b c"}) {
		want(t, must(invocation, err).Key, fmt.Sprint(next))
		next--
	}
	want(t, next, 0)
}

func TestAnUploadSurvivesALostReplyAndReachesTheApp(t *testing.T) {
	s := newShop(t, 0)
	s.network.before = func(r *http.Request) {
		want(t, r.Header.Get("Authorization") == "", r.Method == http.MethodPut)
	}
	file := agent.File{User: "u_1", Name: "note.txt", MediaType: "text/plain", Size: 4}
	_, err := s.client.Upload(t.Context(), file, strings.NewReader("hello"))
	wantCode(t, err, "invalid_request")
	must(s.client.Upload(t.Context(), agent.File{User: "u_1", Name: "empty"}, strings.NewReader("")))

	file.Size = 5
	s.network.loses(1, http.MethodPut)
	id := must(s.client.Upload(t.Context(), file, strings.NewReader("hello")))
	consent := s.propose("k1", "print", `{"page": "`+id+`"}`).Blocks[0].ID
	user := s.User("u_1")
	user.Respond(user.Respond(consent, "accept").Card(), "accept").Want("state", "done")
	link := jsonval.String(jsonval.Get(s.app.WantCalls("print", 1)[0].Body, "args", "page", "url"))
	want(t, string(s.As("").Get(strings.TrimPrefix(link, s.URL)).Body), "hello")
}

func TestAWebhookIsVerifiedByAnyOfTheSecrets(t *testing.T) {
	s := newShop(t, 0)
	type delivery struct {
		body   string
		header http.Header
	}
	deliveries := make(chan delivery, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body := string(must(io.ReadAll(r.Body))); strings.Contains(body, "invocation.finished") {
			deliveries <- delivery{body, r.Header}
		}
	}))
	defer receiver.Close()
	old := s.Admin.Put("/v1/admin/webhooks/host", world.Object{"url": receiver.URL}).OK().Text("secret")
	current := s.Admin.Post("/v1/admin/webhooks/host/rotate", world.Object{}).OK().Text("secret")
	asked := s.propose("k1", "pay", `{}`)
	s.User("u_1").Respond(asked.Blocks[0].ID, "decline").OK()
	s.Eventually("the webhook comes", func() bool { return len(deliveries) > 0 })

	got, other := <-deliveries, "whsec_b3RoZXI="
	verify := func(body string, secrets ...string) (*agent.Event, error) {
		r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		r.Header = got.header
		return agent.VerifyWebhook(r, secrets...)
	}
	for _, secrets := range [][]string{{old}, {current + "\n"}, {"", other, current}} {
		event := must(verify(got.body, secrets...))
		want(t, event.ID, got.header.Get("Webhook-Id"))
		want(t, event.Data, agent.EventData{
			User: "u_1", InvocationID: asked.ID, State: agent.Declined, Key: "k1", Deferred: true, App: "shop", Action: "pay",
		})
	}
	refused := func(_ *agent.Event, err error) string { return fmt.Sprint(err) }
	wantIn(t, refused(verify(got.body, other)), "no matching signature")
	wantIn(t, refused(verify(strings.Replace(got.body, "declined", "done", 1), current)), "no matching signature")
	wantIn(t, refused(verify(got.body, "")), "no secret")
	wantIn(t, refused(verify(strings.Repeat(" ", 1<<20), current)), "too large")
	got.header.Set("Webhook-Timestamp", "1")
	wantIn(t, refused(verify(got.body, current)), "too old")
}
