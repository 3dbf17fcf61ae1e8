package gosdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/call/calltest"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

type refund struct {
	Amount json.Number `json:"amount"`
}

func TestWhatAHandlerReturnsDecidesTheOutcome(t *testing.T) {
	shop := app.New(app.Secret(calltest.SigningSecret + "\n"))
	app.Handle(shop, "refund", func(_ context.Context, c *app.Call, args refund) (any, error) {
		switch args.Amount {
		case "1":
			return nil, fmt.Errorf("checking: %w", app.Refuse("Too little"))
		case "2":
			return nil, errors.New("the password is hunter2")
		case "3":
			return nil, app.ErrBadToken
		case "4":
			return func() {}, nil
		case "5":
			panic(http.ErrAbortHandler)
		}
		return fmt.Sprintln(args.Amount, c.User, c.Key, c.InvocationID, c.Undo, string(c.Preview), c.AccessToken == "at_1234567"), nil
	})
	server := httptest.NewServer(shop)
	defer server.Close()
	for _, c := range []struct{ action, amount, want string }{
		{"refund", "1.50", `done "1.50 u_1 key_1 inv_1 true {} true\n" false`},
		{"refund", "1", "failed Too little false"},
		{"refund", "2", "unknown Acme answered 500 Internal Server Error false"},
		{"refund", "3", "failed the access token was refused true"},
		{"refund", "4", "done null false"},
		{"refund", "5", "unknown "},
		{"refund", "[]", "failed the arguments do not fit refund"},
		{"steal", "1", `failed there is no action called "steal"`},
	} {
		request := calltest.Request(server.URL, c.action, `{"amount":`+c.amount+`}`)
		request.Undo, request.Preview, request.AccessToken = true, jsonval.Value("{}"), "at_1234567"
		outcome := call.NewHTTP(true).Call(t.Context(), request)
		if got := fmt.Sprintf("%s %s%s %v", outcome.Status, string(outcome.Result), outcome.Error, outcome.Unauthorized); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestOnlyAFreshSignedCallRuns(t *testing.T) {
	const body = `{"action":"refund","args":{}}`
	for _, c := range []struct {
		appSecret, signedWith, sent string
		age                         time.Duration
		status                      int
		words                       string
	}{
		{calltest.SigningSecret, calltest.SigningSecret, body, 0, 200, "ran"},
		{calltest.SigningSecret, "whsec_b3RoZXI=", body, 0, 403, "not signed"},
		{calltest.SigningSecret, calltest.SigningSecret, body + " ", 0, 403, "not signed"},
		{calltest.SigningSecret, calltest.SigningSecret, body, time.Hour, 403, "five minutes"},
		{"", calltest.SigningSecret, body, 0, 403, "missing or malformed"},
	} {
		ran := false
		shop := app.New(app.Secret(c.appSecret))
		app.Handle(shop, "refund", func(context.Context, *app.Call, refund) (any, error) { ran = true; return "ran", nil })
		request, reply := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(c.sent)), httptest.NewRecorder()
		if err := call.Sign(request.Header, "key_1", time.Now().Add(-c.age), []byte(body), []string{c.signedWith}); err != nil {
			t.Fatal(err)
		}
		shop.ServeHTTP(reply, request)
		if reply.Code != c.status || !strings.Contains(reply.Body.String(), c.words) || ran != (c.status == 200) {
			t.Errorf("%+v: got %d %s", c, reply.Code, reply.Body)
		}
	}
}

func TestAHandlerNeverGetsAnotherAmountThanTheUserSaw(t *testing.T) {
	type order struct {
		refund
		Payment *refund `json:"payment"`
	}
	shop := app.New(app.Secret(calltest.SigningSecret))
	app.Handle(shop, "pay", func(_ context.Context, c *app.Call, args order) (any, error) {
		t.Errorf("it ran with %+v and the preview %s", args, c.Preview)
		return nil, nil
	})
	server := httptest.NewServer(shop)
	defer server.Close()
	for _, c := range []struct{ args, preview string }{
		{`{"payment":{"amount":5,"Amount":5000}}`, `{}`},
		{`{"Amount":5000}`, `{}`},
		{`{}`, `{"amount":5,"Amount":5000}`},
	} {
		request := calltest.Request(server.URL, "pay", c.args)
		request.Preview = jsonval.Value(c.preview)
		if got := call.NewHTTP(true).Call(t.Context(), request); got.Status != call.Failed || !strings.Contains(got.Error, "/Amount") {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestKeysThatDifferInCaseEachFillTheirOwnField(t *testing.T) {
	type query struct {
		Minutes int `json:"m"`
		Months  int `json:"M"`
	}
	shop := app.New(app.Secret(calltest.SigningSecret))
	app.Handle(shop, "find", func(_ context.Context, _ *app.Call, args query) (any, error) { return fmt.Sprint(args), nil })
	server := httptest.NewServer(shop)
	defer server.Close()
	if got := call.NewHTTP(true).Call(t.Context(), calltest.Request(server.URL, "find", `{"m":1,"M":2}`)); string(got.Result) != `"{1 2}"` {
		t.Errorf("got %+v", got)
	}
}
