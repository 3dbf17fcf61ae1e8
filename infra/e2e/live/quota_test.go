package live_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/quota"
)

// flood proposes as an agent in a loop does, and returns how many were accepted before the refusal.
func (s shop) flood(p object, most int64) (accepted int64, refusal world.Reply) {
	var count atomic.Int64
	replies := world.AtOnce(8, func(int) world.Reply {
		for {
			if reply := s.Agent.Invoke(p); reply.Status != http.StatusOK || count.Add(1) > most {
				return reply
			}
		}
	})
	return count.Load(), replies[0]
}

func TestAnAgentCannotBuryAUserInCards(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		first := s.Agent.With("Idempotency-Key", "first")
		card := first.Invoke(proposal("pay")).Card()
		looped, refusal := s.flood(proposal("pay"), quota.MaxOpenCards)
		refusal.Refused(429, "too_many_cards").Mentions("detail", "this conversation")
		if looped < quota.MaxConversationCards-1 {
			t.Errorf("the conversation was refused after %d cards", looped+1)
		}
		s.propose("pay", object{"conversation": "c_2"}).Want("state", "waiting")

		noConversation := proposal("pay")
		delete(noConversation, "conversation")
		accepted, refusal := s.flood(noConversation, 2*quota.MaxOpenCards)
		refusal.Refused(429, "too_many_cards").Mentions("detail", "this user")
		if accepted += looped + 1; accepted < quota.MaxOpenCards-1 {
			t.Errorf("it was refused after %d cards", accepted+1)
		}

		first.Invoke(proposal("pay")).Want("state", "waiting")
		s.propose("add").Want("state", "done")
		s.propose("pay", object{"user": "bob"}).Want("state", "waiting")
		s.ada.Respond(card, "accept").Want("state", "done")

		for _, open := range s.ada.Get("/v1/cards?limit=100").Each("cards", "id") {
			s.ada.Respond(open, "decline").OK()
			if s.Agent.Invoke(noConversation).Status == http.StatusOK {
				return
			}
		}
		t.Errorf("answering cards made no room; %d were accepted", accepted)
	})
}

func TestAnAgentCannotFillAUsersPartition(t *testing.T) {
	eachShop(t, func(t *testing.T, s shop) {
		// The longer records are kept, the less may be added in a day: here 8 MB.
		s.Service.Quota.Retention = 1000 * 24 * time.Hour
		now := s.Service.Now()
		s.Advance(now.Truncate(24 * time.Hour).Add(25 * time.Hour).Sub(now)) // clear of midnight
		card := s.propose("pay").Card()

		large := proposal("look", object{"args": object{"text": strings.Repeat("x", 15<<10)}})
		accepted, refusal := s.flood(large, 4000)
		refusal.Refused(429, "too_many_invocations").Mentions("detail", "8 MB")
		if accepted < 100 {
			t.Errorf("it was refused after %d invocations of 15 KB", accepted)
		}
		s.ada.Respond(card, "accept").Want("state", "done")
		s.propose("look", object{"user": "bob"})

		s.Advance(24 * time.Hour)
		s.Agent.Invoke(large).Want("state", "done")
	})
}
