// Package folder keeps blobs in a local folder, and serves presigned URLs for
// them as S3 does.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/secret"
)

// No key holds a dot, so neither of these can be mistaken for a segment.
const (
	suffix   = ".blob"
	incoming = ".incoming"
)

// abandonedAfter is how long a partial write may lie untouched.
const abandonedAfter = 24 * time.Hour

// Store is a blob.Store, and the http.Handler for its presigned URLs.
type Store struct {
	dir, baseURL string
	key          secret.Source
}

// New returns the store in dir, which is created on the first write. The
// server at baseURL must route Mount to it. The key signs its URLs.
func New(dir, baseURL string, key secret.Source) *Store {
	return &Store{filepath.Clean(dir), strings.TrimSuffix(baseURL, "/"), key}
}

func (s *Store) path(key string) (string, error) {
	return filepath.Join(s.dir, key+suffix), blob.CheckKey(key)
}

// Put implements blob.Store.
func (s *Store) Put(ctx context.Context, key string, body io.Reader, size int64) error {
	if _, err := s.create(ctx, key, body, size); err != nil {
		return fmt.Errorf("storing %s: %w", key, err)
	}
	return nil
}

// create gives the blob its name only once it is whole and on disk. A link,
// unlike a rename, fails where the name is taken.
func (s *Store) create(ctx context.Context, key string, body io.Reader, size int64) (created bool, err error) {
	path, err := s.path(key)
	if err != nil {
		return false, err
	}
	if err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Join(s.dir, incoming), 0o700)); err != nil {
		return false, err
	}
	partial, err := os.CreateTemp(filepath.Join(s.dir, incoming), "")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.Remove(partial.Name()) }()

	if _, err = io.Copy(partial, blob.Exactly(body, size)); err == nil {
		err = partial.Sync()
	}
	if err := errors.Join(err, partial.Close()); err != nil {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	err = os.Link(partial.Name(), path)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	return err == nil, syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Open implements blob.Store.
func (s *Store) Open(_ context.Context, key string) (io.ReadCloser, error) {
	file, err := s.open(key)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (s *Store) open(key string) (*os.File, error) {
	path, err := s.path(key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	return file, notFound(err)
}

// Size implements blob.Store.
func (s *Store) Size(_ context.Context, key string) (int64, error) {
	path, err := s.path(key)
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0, notFound(err)
	}
	return info.Size(), nil
}

// Copy implements blob.Store.
func (s *Store) Copy(ctx context.Context, from, to string) error {
	size, err := s.Size(ctx, from)
	if err != nil {
		return err
	}
	file, err := s.open(from)
	if err != nil {
		return err
	}
	return errors.Join(s.Put(ctx, to, file, size), file.Close())
}

// DeletePrefix implements blob.Store.
func (s *Store) DeletePrefix(_ context.Context, prefix string) error {
	prefix, err := blob.Folder(prefix)
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(s.dir, prefix))
}

// DeleteExpiring stands in for the bucket's lifecycle rule: it deletes the
// blob.Expiring blobs written before the given time, and what crashes left.
func (s *Store) DeleteExpiring(ctx context.Context, before time.Time) error {
	return errors.Join(
		deleteOlder(ctx, filepath.Join(s.dir, blob.Expiring), before),
		deleteOlder(ctx, filepath.Join(s.dir, incoming), time.Now().Add(-abandonedAfter)),
	)
}

func deleteOlder(ctx context.Context, dir string, before time.Time) error {
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.ModTime().Before(before) {
			err = os.Remove(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return errors.Join(err, ctx.Err())
	})
}

func notFound(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return blob.ErrNotFound
	}
	return err
}
