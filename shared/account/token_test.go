package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

func TestManyCallsOnAnExpiredTokenRefreshItOnce(t *testing.T) {
	w := newWorld(t).connectAna()
	w.goodToken()
	for round := range int32(20) {
		w.wantRefreshes(round)
		w.expire()
		atOnce(10, func() { w.goodToken() })
	}
}

func TestARefusedRefreshAsksTheUserAndAnOutageDoesNot(t *testing.T) {
	for _, c := range []struct {
		status  int
		body    string
		refused bool
	}{
		{400, `{"error":"invalid_grant","error_description":"LEAK"}`, true},
		{403, `{"error":"invalid_grant"}`, true},
		{200, `{"error":"bad_refresh_token"}`, true},
		{200, `{"ok":false,"error":"token_revoked"}`, true},
		{401, `LEAK`, false},
		{400, ``, false},
		{401, `{"error":"access_denied","error_description":"LEAK"}`, false},
		{200, `{"ok":false,"error":"internal_error"}`, false},
		{400, `{"error":"LEAK"}`, false},
		{401, `{"error":"invalid_client","error_description":"LEAK"}`, false},
		{400, `{"error":"temporarily_unavailable"}`, false},
		{403, `<html>LEAK`, false},
		{429, `{"error":"LEAK"}`, false},
		{500, `{"error":"invalid_grant"}`, false},
		{307, ``, false},
		{200, `{"access_token":"a","expires_in":"LEAK"}`, false},
	} {
		t.Run(fmt.Sprint(c.status, c.body), func(t *testing.T) {
			w := newWorld(t).connectAna().expire()
			w.answerRefreshes(c.status, c.body)
			_, err := w.token()
			if err == nil || errors.Is(err, ErrNotConnected) != c.refused || strings.Contains(err.Error(), "LEAK") {
				t.Errorf("got %v", err)
			}
			w.wantRefreshes(1)
			w.intercept.Store(nil)
			if listed, _ := w.List(t.Context(), "ana"); (len(listed) == 0) != c.refused {
				t.Errorf("listed %v", listed)
			}
			if c.refused {
				w.wantNotConnected()
				w.connectAna()
			}
			w.goodToken()
		})
	}
}

func TestATokenThatIsStillGoodOutlastsAnOutage(t *testing.T) {
	w := newWorld(t).connectAna()
	w.realTime.Add(int64(time.Hour - refreshEarly))
	w.answerRefreshes(503, "")
	w.goodToken()
	w.wantRefreshes(1)
}

func TestATokenWithNoRefreshTokenEndsWhenItExpires(t *testing.T) {
	w := newWorld(t).connectAna()
	item, held, err := w.read(t.Context(), "ana", w.app, "acme")
	w.check(err)
	change, err := w.storeTokens(t.Context(), item.Key(), agreed.Of(item), &oauth2.Token{AccessToken: held.Access, Expiry: time.Now().Add(time.Hour)})
	w.check(err)
	w.check(w.writeWithRetry(t.Context(), item.Key(), store.Move{Set: change}))
	w.goodToken()
	w.expire().wantNotConnected()
	if listed, _ := w.List(t.Context(), "ana"); len(listed) != 0 {
		t.Errorf("listed %v", listed)
	}
	w.wantRefreshes(0)
}

func TestARotatedTokenSurvivesTheCallerHangingUp(t *testing.T) {
	w := newWorld(t).connectAna().expire()
	ctx, hangUp := context.WithCancel(t.Context())
	w.duringRefresh(hangUp)
	_, _ = w.Token(ctx, "ana", w.app, "acme")
	w.expire().goodToken()
	w.wantRefreshes(2)
}

func TestARotatedTokenSurvivesAFailedWrite(t *testing.T) {
	for _, attribute := range []store.Text{lease, sealedTokens} {
		for _, lands := range []bool{false, true} {
			t.Run(fmt.Sprint(attribute, " lands ", lands), func(t *testing.T) {
				w := newWorld(t).connectAna().expire()
				w.table.fault = func(move store.Move, apply func() (store.Item, error)) (store.Item, error) {
					if !slices.ContainsFunc(move.Set, func(e store.Edit) bool { return e.Name == string(attribute) }) {
						return apply()
					}
					if w.table.fault = nil; lands {
						_, _ = apply()
					}
					return nil, errors.New("the connection was cut")
				}
				if _, err := w.token(); err != nil && (attribute != lease || lands) {
					t.Error(err)
				}
				w.goodToken()
				w.wantRefreshes(1)
				w.expire().goodToken()
			})
		}
	}
}

func TestTheLeaseOfACrashedRefreshLapses(t *testing.T) {
	w := newWorld(t).connectAna().expire()
	_, err := w.table.Apply(t.Context(), itemKey("ana", "shop", "acme"), store.Move{Set: store.Change{
		lease.To("dead"), leaseUntilMS.To(time.Now().Add(time.Hour).UnixMilli()),
	}})
	w.check(err)
	impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = w.Token(impatient, "ana", w.app, "acme")
	w.wantError(err, context.DeadlineExceeded)
	w.wantRefreshes(0)
	w.clockMoved.Add(int64(time.Hour))
	w.goodToken()
}

func TestASlowRefreshIsKeptThoughALaterOneWasRefused(t *testing.T) {
	w := newWorld(t).connectAna().expire()
	w.duringRefresh(func() {
		w.clockMoved.Add(int64(leaseTime))
		w.answerRefreshes(400, `{"error":"invalid_grant"}`)
		w.wantNotConnected()
	})
	if first, second := w.goodToken(), w.goodToken(); first != second {
		t.Error("the token was not stored")
	}
}

func TestDisconnectingHoldsAgainstARefresh(t *testing.T) {
	w := newWorld(t).connectAna().expire()
	listed, err := w.List(t.Context(), "ana")
	if err != nil || len(listed) != 1 || listed[0].Label != "Acme" || !slices.Equal(listed[0].Scopes, []string{"read", "write"}) {
		t.Errorf("listed %v, %v", listed, err)
	}
	w.wantError(w.Disconnect(t.Context(), "ben", "shop", "acme"), problem.NotFound)
	w.duringRefresh(func() { w.wantError(w.Disconnect(t.Context(), "ana", "shop", "acme"), nil) })
	w.wantNotConnected()
	w.wantError(w.Disconnect(t.Context(), "ana", "shop", "acme"), problem.NotFound)
}

func TestARejectedTokenIsRefreshedOnce(t *testing.T) {
	w := newWorld(t).connectAna()
	rejected := w.goodToken()
	for range 2 {
		w.check(w.Rejected(t.Context(), "ana", w.app, "acme", rejected))
		if w.goodToken() == rejected {
			t.Error("the rejected token came back")
		}
	}
	w.wantRefreshes(1)
}

func TestATokenGoesOnlyWhereItWasGrantedFor(t *testing.T) {
	w := newWorld(t).connectAna()
	for name, c := range map[string]struct {
		change func(*manifest.App, *manifest.Account)
		kept   bool
	}{
		"url": {func(a *manifest.App, _ *manifest.Account) { a.URL += "/other" }, false},
		"mcp": {func(a *manifest.App, _ *manifest.Account) {
			a.URL, a.MCP = "", &manifest.MCP{URL: "https://mcp.example"}
		}, false},
		"http host": {func(a *manifest.App, _ *manifest.Account) { a.Actions[0].HTTP.URL = "https://other.example/" }, false},
		"token url": {func(_ *manifest.App, p *manifest.Account) { p.TokenURL += "2" }, false},
		"client":    {func(_ *manifest.App, p *manifest.Account) { p.ClientID = "other" }, false},
		"new scope": {func(_ *manifest.App, p *manifest.Account) { p.Scopes = []string{"admin"} }, false},
		"http path": {func(a *manifest.App, _ *manifest.Account) { a.Actions[0].HTTP.URL += "/v2" }, true},
		"less":      {func(a *manifest.App, p *manifest.Account) { a.Actions[0].HTTP, p.Scopes, p.Label = nil, nil, "New" }, true},
	} {
		w.apply(c.change)
		if _, err := w.token(); c.kept && err != nil || !c.kept && !errors.Is(err, ErrNotConnected) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSealedTokensAreNoUseInAnotherItem(t *testing.T) {
	w := newWorld(t).connectAna()
	item, _, err := w.read(t.Context(), "ana", w.app, "acme")
	w.check(err)
	_, err = w.table.Apply(t.Context(), itemKey("ben", "shop", "acme"), store.Move{Set: store.Change{
		sealedTokens.To(sealedTokens.Of(item)), agreed.To(agreed.Of(item)...),
	}})
	w.check(err)
	_, err = w.Token(t.Context(), "ben", w.app, "acme")
	w.wantError(err, ErrNotConnected)
}
