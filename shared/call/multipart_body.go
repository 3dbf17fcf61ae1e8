package call

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tapgate-dev/tapgate/shared/logline"
)

// multipartBody streams a multipart body, with one file open at a time.
type multipartBody struct {
	text  []byte
	files []placedFile
	size  int64

	io.Reader
	mu     sync.Mutex // net/http may close a body while it reads it
	open   io.Closer
	closed bool
}

var errUnreadableFile = errors.New("a file could not be read")

// start readies the body for reading. It opens the first file now, so that if the file
// store is down, or the file is gone, nothing has been sent.
func (b *multipartBody) start(ctx context.Context) error {
	var pieces []io.Reader
	done := 0
	for i, file := range b.files {
		content := &lazyReader{open: func() (io.Reader, error) { return b.openFile(ctx, file.File) }}
		if i == 0 {
			if err := content.start(); err != nil {
				return err
			}
		}
		pieces, done = append(pieces, bytes.NewReader(b.text[done:file.offset]), content), file.offset
	}
	b.Reader = io.MultiReader(append(pieces, bytes.NewReader(b.text[done:]))...)
	return nil
}

// openFile closes the file before it.
func (b *multipartBody) openFile(ctx context.Context, file File) (io.Reader, error) {
	content, err := file.Open(ctx)
	if err != nil {
		logline.Fault(ctx, fmt.Errorf("opening a file to send it: %w", err))
		return nil, errUnreadableFile
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, errors.Join(errUnreadableFile, content.Close())
	}
	if b.open != nil {
		_ = b.open.Close()
	}
	b.open = content
	return content, nil
}

// Close implements io.Closer.
func (b *multipartBody) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open != nil {
		_ = b.open.Close()
	}
	b.open, b.closed = nil, true
	return nil
}

// lazyReader opens its source at the first read.
type lazyReader struct {
	open   func() (io.Reader, error)
	source io.Reader
}

func (r *lazyReader) start() (err error) {
	if r.source == nil {
		r.source, err = r.open()
	}
	return err
}

func (r *lazyReader) Read(p []byte) (int, error) {
	if err := r.start(); err != nil {
		return 0, err
	}
	return r.source.Read(p)
}
