// These tests use testing/synctest, which is newer than the Go that the SDK needs.

//go:build go1.25

package agent_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

var proposal = agent.Proposal{Key: "k1", User: "u_1", App: "shop", Action: "add", Args: map[string]any{}, Offered: []string{"remove"}}

func TestWhatIsTriedAgain(t *testing.T) {
	for name, test := range map[string]struct {
		replies []reply
		tries   int
		took    time.Duration // if it is exact
		code    string
		inDoubt bool
	}{
		"Retry-After in seconds":    {replies: []reply{{503, "7", outage.body}, done}, tries: 2, took: 7 * time.Second},
		"Retry-After as a date":     {replies: []reply{{503, "Sat, 01 Jan 2000 00:00:09 GMT", ""}, done}, tries: 2, took: 9 * time.Second},
		"a gateway's throttle":      {replies: []reply{{429, "", `{"message": "Too Many Requests"}`}, done}, tries: 2},
		"a reply that never comes":  {replies: []reply{silence, done}, tries: 2},
		"a proxy's page":            {replies: []reply{{200, "", "<html>"}, done}, tries: 2},
		"an outage that lasts":      {replies: []reply{outage}, tries: 6, code: "unavailable", inDoubt: true},
		"an hour's Retry-After":     {replies: []reply{{503, "3600", outage.body}}, tries: 1, code: "unavailable", inDoubt: true},
		"a quota":                   {replies: []reply{{429, "", `{"code": "too_many_cards"}`}}, tries: 1, code: "too_many_cards"},
		"a redirect":                {replies: []reply{{302, "", ""}}, tries: 1, code: agent.CodeUnexpectedReply},
		"a refusal after a silence": {replies: []reply{silence, {401, "", `{"code": "unauthenticated"}`}}, tries: 2, code: "unauthenticated", inDoubt: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, s := scripted(test.replies...)
				began := time.Now()
				_, err := client.Invoke(t.Context(), proposal)
				if test.code == "" {
					want(t, err, nil)
				} else {
					want(t, wantCode(t, err, test.code).InDoubt, test.inDoubt)
				}
				if test.took > 0 {
					want(t, time.Since(began), test.took)
				}
				want(t, len(s.sent), test.tries)
				want(t, s.sent[test.tries-1], s.sent[0])
			})
		})
	}
}

func TestTheContextEndsTheTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := scripted(reply{503, "30", outage.body})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := client.Invoke(ctx, proposal)
		want(t, errors.Is(err, context.DeadlineExceeded), true)
		want(t, len(s.sent), 1)
	})
}

func TestAWaitOutlastsAnOutageAndTheFetchingOfFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetching := reply{200, "", `{"id": "inv_1", "state": "done", "pending": true}`}
		client, s := scripted(waiting, outage, outage, outage, outage, outage, outage, outage, fetching, done)
		want(t, must(client.Wait(t.Context(), &agent.Invocation{ID: "inv_1", State: agent.Waiting})).Pending(), false)
		want(t, len(s.sent), 10)
		want(t, s.sent[9], "wait=20")
	})
}

func TestTheCatalogueCrossesPages(t *testing.T) {
	client, s := scripted(
		reply{200, "", `{"actions": [{"app": "a"}], "next_cursor": "b"}`},
		reply{200, "", `{"actions": [{"app": "b"}], "next_cursor": null}`},
	)
	actions := must(client.Catalogue(t.Context()))
	want(t, len(actions), 2)
	want(t, actions[0].App+actions[1].App, "ab")
	want(t, s.sent[1], "cursor=b")
}

func TestAWaitEndsAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := scripted(silence)
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		began := time.Now()
		want(t, must(client.Wait(ctx, &agent.Invocation{ID: "inv_1", State: agent.Waiting})).State, agent.Waiting)
		want(t, time.Since(began), 3*time.Second)
		want(t, s.sent[0], "wait=3")
	})
}
