package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

// A consent's item also has projectID, and its giver in ownerApp and ownerName.
// It lasts until it is revoked.
const (
	receiverApp  store.Text   = "to"
	receiverName store.Text   = "to_name"
	grantedAtMS  store.Number = "granted_at"

	consentPrefix   = "c#"
	consentIDPrefix = "con_"
)

// Consent lets files move one way between two owners, in one project.
type Consent struct {
	ID        string
	Project   string
	From      file.Party
	To        file.Party
	GrantedAt time.Time
}

// giverOf stands for the owner of a file: an app, or "" for the user.
func giverOf(ref file.Ref) string { return store.AppIdentity(ref.App, ref.AppInstance) }

// SameOwner reports whether one consent covers both files.
func SameOwner(a, b file.Ref) bool { return giverOf(a) == giverOf(b) }

func consentKey(user, project string, ref file.Ref, to *registry.App) store.Key {
	return store.OwnerOf(user).Key(consentPrefix +
		store.Digest(project, ref.Owner(user).Kind, cmp.Or(giverOf(ref), user), store.AppIdentity(to.ID, to.Instance())))
}

// Unconsented finds the first owner whose files the user has not yet let go to
// the app. It returns that owner's files, and none when no consent is needed.
func (f *Files) Unconsented(ctx context.Context, user, project string, refs []file.Ref, to *registry.App) ([]file.Ref, error) {
	cleared := []string{store.AppIdentity(to.ID, to.Instance())}
	for _, ref := range refs {
		if slices.Contains(cleared, giverOf(ref)) {
			continue
		}
		_, err := f.config.Store.Get(ctx, consentKey(user, project, ref, to))
		if errors.Is(err, store.ErrNotFound) {
			return slices.DeleteFunc(slices.Clone(refs), func(other file.Ref) bool { return !SameOwner(other, ref) }), nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading a consent: %w", err)
		}
		cleared = append(cleared, giverOf(ref))
	}
	return nil, nil
}

// Consent lets the files of ref's owner go to the app. It records the user's tap on
// a consent card, and nothing else may call it.
func (f *Files) Consent(ctx context.Context, user, project string, ref file.Ref, to *registry.App) error {
	_, err := f.config.Store.Apply(ctx, consentKey(user, project, ref, to), store.Move{
		If: store.Guard{receiverApp.Absent()},
		Set: store.Change{
			store.FormatVersion.To(formatVersion), projectID.To(project), ownerApp.To(ref.App), ownerName.To(ref.AppName),
			receiverApp.To(to.ID), receiverName.To(to.Name), grantedAtMS.To(f.config.Now().UnixMilli()),
		},
	})
	if err != nil && !errors.Is(err, store.ErrGuard) {
		return fmt.Errorf("recording a consent: %w", err)
	}
	return nil
}

// Consents returns a page of the user's consents, in no set order, and the next
// page's cursor or nil. With a project, the page holds only that project's and
// may be short.
func (f *Files) Consents(ctx context.Context, user string, project *string, wanted page.Request) ([]Consent, *string, error) {
	items, next, err := f.readPage(ctx, user, store.Query{}, consentPrefix, wanted)
	var consents []Consent
	for _, item := range items {
		if project == nil || projectID.Of(item) == *project {
			consents = append(consents, Consent{
				ID:      consentIDPrefix + strings.TrimPrefix(item.Key().Sort, consentPrefix),
				Project: projectID.Of(item), From: refOf(item).Owner(user),
				To:        file.Party{Kind: file.App, ID: receiverApp.Of(item), Name: receiverName.Of(item)},
				GrantedAt: time.UnixMilli(grantedAtMS.Of(item)).UTC(),
			})
		}
	}
	return consents, next, err
}

// Revoke makes the next move ask again.
func (f *Files) Revoke(ctx context.Context, user, id string) error {
	digest, ok := strings.CutPrefix(id, consentIDPrefix)
	key := store.OwnerOf(user).Key(consentPrefix + digest)
	err := store.ErrNotFound
	if ok && isDigest(digest) {
		err = store.DeleteExisting(ctx, f.config.Store, key)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return problem.New(problem.NotFound, "there is no such consent")
	case err != nil:
		return fmt.Errorf("revoking a consent: %w", err)
	}
	return nil
}
