package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/page"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// formatVersion is the layout of the items that this package writes.
const formatVersion = 1

// The attributes of a file's item. It is saved to the library when it has
// store.Local1Key, and to its project when it has store.Local2Key.
const (
	userID        store.Text   = "user"
	projectID     store.Text   = "project"
	fileName      store.Text   = "name"
	mediaType     store.Text   = "type"
	sizeBytes     store.Number = "size"
	ownerApp      store.Text   = "from" // absent for an upload
	ownerName     store.Text   = "from_name"
	ownerInstance store.Text   = "from_instance"
	invocationID  store.Text   = "inv"
	examined      store.Number = "examined" // the bytes are there, and thumbnail and failure are final
	thumbType     store.Text   = "thumb"
	failure       store.Text   = "error"
	savedAtMS     store.Number = "saved_at"
	news          store.Text   = "news" // where this very write saved the file
)

// An id is "file_", the owner, and a digest, so it is enough to find the item.
const (
	idPrefix   = "file_"
	ownerEnd   = len(idPrefix) + store.DigestLength
	filePrefix = "f#"
)

func newID(owner store.Owner, seed ...string) string {
	return idPrefix + string(owner) + store.Digest(seed...)
}

// ownerIn returns "" for anything that is not shaped like a file's id.
func ownerIn(id string) store.Owner {
	if len(id) < ownerEnd || !strings.HasPrefix(id, idPrefix) || !isDigest(id[len(idPrefix):ownerEnd]) || !isDigest(id[ownerEnd:]) {
		return ""
	}
	return store.Owner(id[len(idPrefix):ownerEnd])
}

func isDigest(raw string) bool { return len(raw) == store.DigestLength && text.IsURLSafe(raw) }

func itemKey(id string) store.Key { return ownerIn(id).Key(filePrefix + id[ownerEnd:]) }

// folder holds a file's blobs. Saving copies them, so that the links of older
// records go on working.
func folder(ref file.Ref) string {
	area := blob.Expiring
	if ref.Saved {
		area = blob.Saved
	}
	return area + "/" + string(ownerIn(ref.ID)) + "/" + ref.ID + "/"
}

func bytesKey(ref file.Ref) string     { return folder(ref) + "bytes" }
func thumbnailKey(ref file.Ref) string { return folder(ref) + "thumbnail" }

func refOf(item store.Item) file.Ref {
	key := item.Key()
	owner := strings.TrimPrefix(key.Partition, store.Owner("").Partition())
	return file.Ref{
		ID:   idPrefix + owner + strings.TrimPrefix(key.Sort, filePrefix),
		Name: fileName.Of(item), MediaType: mediaType.Of(item), Size: sizeBytes.Of(item),
		Thumbnail: thumbType.Of(item), App: ownerApp.Of(item), AppName: ownerName.Of(item), AppInstance: ownerInstance.Of(item),
		Saved: savedAtMS.Of(item) != 0, Error: failure.Of(item),
	}
}

// create writes a file's item unless it exists, and returns the one that stands.
func (f *Files) create(ctx context.Context, user, project string, ref file.Ref, more ...store.Edit) (store.Item, error) {
	key := itemKey(ref.ID)
	item, err := f.config.Store.Apply(ctx, key, store.Move{
		If: store.Guard{userID.Absent()},
		Set: append(store.Change{
			store.FormatVersion.To(formatVersion),
			store.DeleteAtSeconds.To(f.config.Now().Add(f.config.Retention).Unix()),
			userID.To(user), projectID.To(project), ownerApp.To(ref.App), ownerName.To(ref.AppName), ownerInstance.To(ref.AppInstance),
			fileName.To(ref.Name), mediaType.To(ref.MediaType), sizeBytes.To(ref.Size), failure.To(ref.Error),
		}, more...),
	})
	if errors.Is(err, store.ErrGuard) {
		item, err = f.config.Store.Get(ctx, key)
	} else if err == nil && f.config.Quota != nil {
		err = f.config.Quota.Charge(ctx, store.OwnerOf(user), item)
	}
	if err != nil {
		return nil, fmt.Errorf("recording a file: %w", err)
	}
	return item, nil
}

// read finds a file that has not lapsed. With a user, it must be theirs.
func (f *Files) read(ctx context.Context, user, id string) (store.Item, error) {
	missing := problem.New(problem.NotFound, "there is no such file")
	if owner := ownerIn(id); owner == "" || user != "" && owner != store.OwnerOf(user) {
		return nil, missing
	}
	item, err := f.config.Store.Get(ctx, itemKey(id))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, missing
	case err != nil:
		return nil, fmt.Errorf("reading a file: %w", err)
	case savedAtMS.Of(item) == 0 && store.DeleteAtSeconds.Of(item) <= f.config.Now().Unix():
		return nil, missing
	}
	return item, nil
}

// readPage reads the user's items whose keys, in the query's index, have the prefix.
func (f *Files) readPage(ctx context.Context, user string, query store.Query, prefix string, wanted page.Request) ([]store.Item, *string, error) {
	query.Partition = store.OwnerOf(user).Partition()
	query.From, query.To = store.Prefix(prefix)
	query, _, err := wanted.Resume(query)
	if err != nil {
		return nil, nil, err
	}
	found, err := f.config.Store.Query(ctx, query)
	if err != nil {
		return nil, nil, fmt.Errorf("listing files or consents: %w", err)
	}
	return found.Items, page.Next(found.Next), nil
}
