package startup

import (
	"context"
	"sync"
	"time"

	"github.com/tapgate-dev/tapgate/shared/aws/awssecret"
	"github.com/tapgate-dev/tapgate/shared/service"
)

// prefetchTimeout keeps a start inside the 10 seconds that Lambda gives it.
const prefetchTimeout = 2 * time.Second

// Need is something that a function's first request is all but sure to fetch.
type Need func(context.Context, *service.Service)

// Signing is the root secret, which unseals the secret that a call is signed with.
func Signing(ctx context.Context, s *service.Service) {
	_, _ = s.Secret(s.Settings.RootSecret).Values(ctx)
}

// Users is what users' tokens are verified with.
func Users(ctx context.Context, s *service.Service) { s.Auth.Prefetch(ctx) }

// table opens the connection to DynamoDB, by reading the item that holds agents' keys.
func table(ctx context.Context, s *service.Service) { _, _ = s.Registry.Webhooks(ctx) }

// prefetch makes its handshakes side by side, where a request would make them
// one after another. What fails is left for the request, which reports it.
func prefetch(s *service.Service, needs []Need) {
	if len(needs) == 0 || !awssecret.Holds(s.Settings.RootSecret) {
		return // locally there is only the table to reach
	}
	ctx, cancel := context.WithTimeout(context.Background(), prefetchTimeout)
	defer cancel()
	var all sync.WaitGroup
	for _, need := range append(needs, table) {
		all.Go(func() { need(ctx, s) })
	}
	all.Wait()
}
