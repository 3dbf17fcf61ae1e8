package blob

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/text"
)

var (
	// ErrKey means that a key or a prefix is not of the form that Store asks for.
	ErrKey = errors.New("blob: invalid key")
	// ErrSize means that a body was longer or shorter than its stated size.
	ErrSize = errors.New("blob: the body is not of the stated size")
)

const (
	maxKeyBytes     = 1024 // S3's limit
	maxSegmentBytes = 250  // fits a file's name
)

// CheckKey refuses a key that a path or a URL could read as something else.
func CheckKey(key string) error {
	for segment := range strings.SplitSeq(key, "/") {
		if segment == "" || len(segment) > maxSegmentBytes || len(key) > maxKeyBytes || !text.IsURLSafe(segment) {
			return fmt.Errorf("%w: %.80q", ErrKey, key)
		}
	}
	return nil
}

// Folder returns a prefix of whole segments with its closing slash, so that it
// cannot match a longer name.
func Folder(prefix string) (string, error) {
	prefix = strings.TrimSuffix(prefix, "/")
	return prefix + "/", CheckKey(prefix)
}

// DownloadHeaders returns the Content-Type and Content-Disposition under which
// a blob is served. The name and the media type are users' text.
func DownloadHeaders(name, mediaType string) (contentType, disposition string) {
	contentType = "application/octet-stream"
	if base, parameters, err := mime.ParseMediaType(mediaType); err == nil && strings.Contains(base, "/") {
		contentType = mime.FormatMediaType(base, parameters)
	}
	if name == "" {
		return contentType, "attachment"
	}
	return contentType, mime.FormatMediaType("attachment", map[string]string{"filename": name})
}

// Exactly returns a reader that fails with ErrSize unless body holds size
// bytes. It holds back its last read until it knows, so whoever takes size
// bytes from it has the whole body.
func Exactly(body io.Reader, size int64) io.Reader { return &exactReader{body: body, left: size} }

type exactReader struct {
	body io.Reader
	left int64
	err  error
}

func (r *exactReader) Read(p []byte) (n int, err error) {
	switch {
	case r.err != nil:
		return 0, r.err
	case r.left < 0:
		return 0, ErrSize
	case r.left > 0:
		n, err = r.body.Read(p[:min(int64(len(p)), r.left)])
		r.left -= int64(n)
	}
	if r.left == 0 && err == nil {
		if _, err = io.ReadFull(r.body, make([]byte, 1)); err == nil {
			err = ErrSize
		}
	}
	if errors.Is(err, io.EOF) && r.left > 0 {
		err = ErrSize
	}
	if r.err = err; err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return n, err
}
