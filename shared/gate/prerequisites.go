package gate

import (
	"context"
	"errors"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/logline"
)

// unmet is a refusal that the user can lift, on one of Tapgate's own cards.
type unmet struct {
	invocation.Failure
	card invocation.Card
}

func (u *unmet) Unwrap() error { return u.Failure }

// prerequisites returns an *unmet for the first account or consent that is missing.
func (e *entry) prerequisites(ctx context.Context, t target, involvesTap bool) error {
	_, err := e.accessToken(ctx, t)
	if _, needsUser := errors.AsType[*unmet](err); needsUser || err != nil && !involvesTap {
		return err
	}
	if err != nil { // a provider's outage raises no card, and an approved call waits it out
		logline.Fault(ctx, err)
	}
	return e.requireConsent(ctx, t)
}

func (e *entry) accessToken(ctx context.Context, t target) (string, error) {
	key := t.action.Account
	if key == "" || t.action.Client() {
		return "", nil
	}
	card := invocation.Card{Kind: invocation.Connect, Account: key, Label: t.app.Accounts[key].Label}
	switch credential, err := e.gate.Accounts.Token(ctx, e.User, t.app, key); {
	case errors.Is(err, account.ErrNotConnected):
		return "", &unmet{refuse(call.NotConnected, "the %s account is not connected", card.Label), card}
	case err != nil:
		return "", err
	case e.boundTo(t) && !e.ActedAs(credential.Identity, credential.ConnectedAt):
		return "", &unmet{refuse(call.OtherAccount, "the connected %s account is not known to be the one that %s used", card.Label, e.Name), card}
	default:
		e.identity = credential.Identity
		return credential.AccessToken, nil
	}
}

// boundTo reports whether a call must use the very account that the run has used: it is an
// undo, a retry or a later round, at the same provider. In another account, the same id
// would name something else, and the same key nothing at all.
func (e *entry) boundTo(t target) bool {
	ran := t.app.Action(e.Action)
	return (e.Run.State == invocation.Done || e.Sent()) && (ran == nil || ran.Account == t.action.Account)
}

func (e *entry) requireConsent(ctx context.Context, t target) error {
	refs, err := e.files(ctx)
	if err != nil || len(refs) == 0 {
		return err
	}
	moved, err := e.gate.Files.Unconsented(ctx, e.User, e.Project, refs, t.app)
	if err != nil || len(moved) == 0 {
		return err
	}
	card := invocation.Card{Kind: invocation.Consent, From: moved[0].Owner(e.User), Moved: moved}
	return &unmet{refuse(call.Changed, "the user has not allowed its files to be shared"), card}
}
