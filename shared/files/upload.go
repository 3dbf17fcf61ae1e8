package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const maxHostIDBytes = 256

// Announcement describes a file that is about to be uploaded.
type Announcement struct {
	User      string `json:"user"`
	Project   string `json:"project"`
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      *int64 `json:"size"`
}

// Slot is a new file's id, and the request that stores its bytes, once.
type Slot struct {
	ID     string      `json:"id"`
	Upload blob.Upload `json:"upload"`
}

// Announce makes room for an upload. The file's owner is the user.
func (f *Files) Announce(ctx context.Context, a Announcement) (Slot, error) {
	// Browsers give no media type for a kind of file that they do not know.
	ref := file.Ref{
		ID:   newID(store.OwnerOf(a.User), rand.Text()),
		Name: cleanName(a.Name), MediaType: cleanMediaType(cmp.Or(a.MediaType, unknownMediaType)),
	}
	var faults []problem.Field
	want := func(ok bool, pointer, detail string) {
		if !ok {
			faults = append(faults, problem.Field{Pointer: pointer, Detail: detail})
		}
	}
	want(a.User != "" && len(a.User) <= maxHostIDBytes, "/user", "must be 1 to 256 bytes")
	want(len(a.Project) <= maxHostIDBytes, "/project", "must be at most 256 bytes")
	want(ref.Name != "" && len(a.Name) <= maxNameBytes, "/name", "must be 1 to 255 bytes")
	want(ref.MediaType != "", "/media_type", "must be a media type, such as image/png")
	want(a.Size != nil && *a.Size >= 0, "/size", "must be the file's length in bytes")
	if err := problem.InFields(problem.InvalidRequest, "the file", faults); err != nil {
		return Slot{}, err
	}
	if ref.Size = *a.Size; ref.Size > file.MaxBytes {
		return Slot{}, problem.New(problem.TooLarge, "the file is %d bytes, and the limit is 100 MB (%d bytes)", ref.Size, file.MaxBytes)
	}
	if quota := f.config.Quota; quota != nil {
		if err := quota.Check(ctx, store.OwnerOf(a.User)); err != nil {
			return Slot{}, err
		}
	}

	if _, err := f.create(ctx, a.User, a.Project, ref); err != nil {
		return Slot{}, err
	}
	upload, err := f.config.Blobs.UploadRequest(ctx, bytesKey(ref), ref.Size, uploadValid)
	if err != nil {
		return Slot{}, fmt.Errorf("signing an upload: %w", err)
	}
	return Slot{ID: ref.ID, Upload: upload}, nil
}
