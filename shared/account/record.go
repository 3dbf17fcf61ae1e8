package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// formatVersion is the layout of the items that this package writes.
const formatVersion = 1

const accountPrefix = "a#"

// The attributes of an account's item.
const (
	appID         store.Text   = "for"
	accountKey    store.Text   = "account"
	label         store.Text   = "label"
	scopes        store.List   = "scopes"
	connectedAtMS store.Number = "connected_at"
	identity      store.Text   = "identity"   // see identify
	agreed        store.List   = "terms"      // see termsOf
	authStyle     store.Number = "auth_style" // how the provider took the client's secret
	sealedTokens  store.Text   = "tokens"     // absent once a refresh was refused
	generation    store.Text   = "gen"        // random, and new with each set of tokens
	refreshAtMS   store.Number = "refresh_at" // both absent for a token that does not expire
	expiresAtMS   store.Number = "expires_at"
	renewable     store.Number = "renewable" // there is a refresh token
	lease         store.Text   = "lease"
	leaseUntilMS  store.Number = "lease_until"
)

// refreshEarly is how long before its expiry a token is refreshed, so that it cannot expire during a call.
const refreshEarly = time.Minute

func itemKey(user, app, key string) store.Key {
	return store.OwnerOf(user).Key(accountPrefix + app + "#" + store.Digest(key))
}

// tokens is what is sealed.
type tokens struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitempty"`
}

// purpose ties sealed text to its item and its terms, so that neither can be
// swapped by someone who can only write to the table.
func purpose(key store.Key, terms []string) string {
	return "account " + store.Digest(key.Partition, key.Sort, strings.Join(terms, " "))
}

func (a *Accounts) open(ctx context.Context, item store.Item) (tokens, error) {
	var held tokens
	if sealedTokens.Of(item) == "" {
		return held, ErrNotConnected
	}
	text, err := a.config.Box.Open(ctx, purpose(item.Key(), agreed.Of(item)), sealedTokens.Of(item))
	switch {
	case errors.Is(err, secret.ErrBroken):
		return held, ErrNotConnected
	case err != nil:
		return held, fmt.Errorf("opening an account's tokens: %w", err)
	case json.Unmarshal([]byte(text), &held) != nil:
		return tokens{}, errors.New("an account's tokens are in an unknown format")
	}
	return held, nil
}

// storeTokens returns the change that stores what a provider issued, and ends any lease.
func (a *Accounts) storeTokens(ctx context.Context, key store.Key, terms []string, issued *oauth2.Token) (store.Change, error) {
	sealed, err := a.config.Box.Seal(ctx, purpose(key, terms), string(jsonval.Of(tokens{issued.AccessToken, issued.RefreshToken})))
	if err != nil {
		return nil, fmt.Errorf("sealing an account's tokens: %w", err)
	}
	var refreshAt, expiresAt, canRenew int64
	if issued.RefreshToken != "" {
		canRenew = 1
	}
	if !issued.Expiry.IsZero() {
		life := time.Until(issued.Expiry)
		expiry := a.realNow().Add(life)
		refreshAt, expiresAt = expiry.Add(-min(refreshEarly, life/2)).UnixMilli(), expiry.UnixMilli()
	}
	return store.Change{
		sealedTokens.To(sealed), generation.To(rand.Text()), refreshAtMS.To(refreshAt), expiresAtMS.To(expiresAt),
		renewable.To(canRenew), lease.Remove(), leaseUntilMS.Remove(),
	}, nil
}

// passed reports whether the item has the deadline, and it is in the past.
func (a *Accounts) passed(deadline store.Number, item store.Item) bool {
	return deadline.Of(item) != 0 && deadline.Of(item) <= a.realNow().UnixMilli()
}

// writeTimeout bounds the tries to store what a provider will not issue again.
const writeTimeout = 8 * time.Second

// writeWithRetry makes a move whose loss would cost the user their connection. It goes
// on when the caller hangs up.
func (a *Accounts) writeWithRetry(ctx context.Context, key store.Key, move store.Move) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return store.WriteWithRetry(ctx, store.Sleep, func() error {
		_, err := a.config.Store.Apply(ctx, key, move)
		return err
	})
}

// claim makes a move that sets holder to mine, and says whether it won. It goes on when
// the caller hangs up, which would otherwise leave a claim that nobody knows they hold.
func (a *Accounts) claim(ctx context.Context, key store.Key, move store.Move, holder store.Text, mine string) (bool, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	holds := func(item store.Item) bool { return holder.Of(item) == mine }
	item, _, err := store.Claim(ctx, a.config.Store, key, move, holds)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return holds(item), err
}
