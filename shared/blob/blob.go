// Package blob is the narrow interface to the file store: S3 on AWS, a folder
// locally. It holds users' files, and values too large for an item.
package blob

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrNotFound means that no blob has the key.
var ErrNotFound = errors.New("blob: not found")

// Store keeps blobs that never change. A key is segments of [A-Za-z0-9_-]
// joined by slashes: an area, the owner, then anything.
type Store interface {
	// Put stores exactly size bytes. Where the key is taken, it keeps what is
	// there and succeeds.
	Put(ctx context.Context, key string, body io.Reader, size int64) error
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	Size(ctx context.Context, key string) (int64, error)
	// Copy, like Put, keeps what is already at to.
	Copy(ctx context.Context, from, to string) error
	// DeletePrefix deletes every blob below a prefix of whole segments.
	DeletePrefix(ctx context.Context, prefix string) error
	// UploadRequest lets its holder store exactly size bytes at the key, once.
	UploadRequest(ctx context.Context, key string, size int64, valid time.Duration) (Upload, error)
	// DownloadURL serves the blob as an attachment, never as a page.
	DownloadURL(ctx context.Context, key, name, mediaType string, valid time.Duration) (string, error)
}

// ReadAll returns the whole of a blob that is known to fit in memory.
func ReadAll(ctx context.Context, s Store, key string) ([]byte, error) {
	body, err := s.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// Upload is a presigned request.
type Upload struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// The areas, each the first segment of a key.
const (
	// Expiring blobs are deleted by the bucket, ExpiringGraceDays after the
	// retention period.
	Expiring = "passing" // stored in keys, so it cannot follow the name
	// Saved blobs stay until their user is deleted.
	Saved = "saved"
)

// ExpiringGraceDays outlasts the longest that a record can wait on cards.
const ExpiringGraceDays = 15
