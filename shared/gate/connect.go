package gate

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate-dev/tapgate/shared/account"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// wakeAtOnce bounds the previews that one new account or consent sets off.
const wakeAtOnce = 8

// grant is something that the user has given, which calls may be waiting for.
type grant struct {
	kind invocation.CardKind
	// meets reports whether it is what an entry's open card asks for.
	meets func(*entry, target, invocation.Card) (bool, error)
}

// Connected moves on the user's calls that waited for the account, and returns
// the one whose card began the flow.
func (g *Gate) Connected(ctx context.Context, viewer Viewer, flow account.Grant) (*Invocation, error) {
	ctx, cancel := detach(ctx)
	defer cancel()
	given := grant{invocation.Connect, func(e *entry, t target, card invocation.Card) (bool, error) {
		if card.Account != flow.Key {
			return false, nil
		}
		return e.connected(ctx, t, card)
	}}
	g.wakeOthers(ctx, viewer, flow.App, invocation.ID(flow.InvocationID), given)

	e, err := g.find(ctx, viewer, flow.InvocationID)
	if err == nil {
		err = e.wake(ctx, viewer, given, newToken())
	}
	if err != nil {
		return nil, err
	}
	return e.view(ctx, viewer)
}

// wakeOthers moves on the app's other calls that waited for the grant. The user did not
// have them in mind, so reads go on and writes ask. One that a crash leaves behind keeps
// its card, and accepting that just goes on.
func (g *Gate) wakeOthers(ctx context.Context, viewer Viewer, app string, except invocation.ID, given grant) {
	query := invocation.OpenCards(store.OwnerOf(viewer.User), g.Now())
	query.Filter = store.Guard{store.App.Is(app)}
	var others errgroup.Group
	others.SetLimit(wakeAtOnce)
	err := store.Each(ctx, g.Store, query, func(item store.Item) error {
		other := &entry{gate: g}
		if err := other.take(item); err != nil {
			logline.Fault(ctx, err)
		} else if other.ID != except {
			others.Go(func() error { return other.wake(ctx, viewer, given, "") })
		}
		return nil
	})
	if err := errors.Join(err, others.Wait()); err != nil {
		logline.Fault(ctx, err)
	}
}

func (e *entry) wake(ctx context.Context, viewer Viewer, given grant, token string) error {
	a := answering{entry: e, viewer: viewer, id: e.LastCard(), token: token,
		reply: invocation.Reply{State: invocation.CardAccepted, By: viewer.actor()}}
	if e.Card.Kind() != given.kind || !a.open() {
		return nil
	}
	if _, err := e.target(ctx, invocation.Run); token == "" && problem.As(err) != nil {
		return nil // its action has moved, and only an answer to its own card may end it
	}
	won, err := a.goOn(ctx, func(t target, card invocation.Card) (bool, error) { return given.meets(e, t, card) })
	if !won {
		return err
	}
	return e.perform(ctx, attempt{side: invocation.Run, token: token})
}

// connect begins an OAuth flow, unless the account has been connected meanwhile.
func (a *answering) connect(ctx context.Context) (bool, error) {
	return a.goOn(ctx, func(t target, card invocation.Card) (bool, error) {
		connected, err := a.connected(ctx, t, card)
		if connected || err != nil {
			return connected, err
		}
		signIn := account.SignIn{InvocationID: string(a.ID), ReturnURL: jsonval.String(jsonval.Get(a.content, "return_url"))}
		a.authorizeURL, err = a.gate.Accounts.Begin(ctx, a.User, t.app, card.Account, signIn)
		return false, err
	})
}

func (e *entry) connected(ctx context.Context, t target, card invocation.Card) (bool, error) {
	_, err := e.gate.Accounts.Token(ctx, e.User, t.app, card.Account)
	if errors.Is(err, account.ErrNotConnected) {
		return false, nil
	}
	return err == nil, err
}

// consent is asked once for a pair of owners, however many calls wait for it.
func (a *answering) consent(ctx context.Context) (bool, error) {
	return a.goOn(ctx, func(t target, card invocation.Card) (bool, error) {
		err := a.gate.Files.Consent(ctx, a.User, a.Project, card.Moved[0], t.app)
		if err != nil {
			return false, err
		}
		a.gate.wakeOthers(ctx, a.viewer, a.App, a.ID, grant{invocation.Consent, func(other *entry, _ target, asked invocation.Card) (bool, error) {
			return other.Project == a.Project && files.SameOwner(asked.Moved[0], card.Moved[0]), nil
		}})
		return true, nil
	})
}

// goOn closes one of Tapgate's own cards once what it asks for is met. The same
// write opens the next card or allows the run, so no crash falls in between.
func (a *answering) goOn(ctx context.Context, meet func(target, invocation.Card) (bool, error)) (bool, error) {
	t, err := a.target(ctx, invocation.Run)
	if problem.As(err) != nil {
		return a.closeUnsent(ctx, err)
	}
	if err != nil {
		return false, err
	}
	cards, err := a.cardsOnceClosed(ctx, a.reply)
	if err != nil {
		return false, err
	}
	if met, err := meet(t, cards[len(cards)-1]); err != nil || !met {
		return false, err
	}
	byAnotherCard := a.token == ""
	next, err := a.plan(ctx, t, cards, a.token, byAnotherCard && t.action.Risk != manifest.Read)
	if err != nil {
		return false, err
	}
	return a.close(ctx, next.stage)
}
