package files_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/tapgate-dev/tapgate/shared/aws/awsclient"
	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/blob/bucket"
	"github.com/tapgate-dev/tapgate/shared/blob/folder"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/bolt"
)

const retention = 30 * 24 * time.Hour

var (
	studio    = &registry.App{App: &manifest.App{ID: "studio", Name: "Studio", Domains: []string{"127.0.0.1"}}}
	printshop = file.Party{Kind: file.App, ID: "printshop", Name: "Printshop"}
)

type world struct {
	*testing.T
	*files.Files
	table *watchedTable
	blobs blob.Store
	now   time.Time
}

// watchedTable notes what the table's stream would announce, and can be down.
type watchedTable struct {
	store.Store
	saved chan files.SavedEvent
	down  atomic.Bool
}

func (w *watchedTable) Apply(ctx context.Context, key store.Key, move store.Move) (store.Item, error) {
	if w.down.Load() {
		return nil, errors.New("the table is down")
	}
	item, err := w.Store.Apply(ctx, key, move)
	if event, ok := files.Saved(item); ok && err == nil {
		w.saved <- event
	}
	return item, err
}

// onBoth runs a test on a folder, and against an S3 server.
func onBoth(t *testing.T, test func(w *world)) {
	for _, kind := range []string{"folder", "s3"} {
		t.Run(kind, func(t *testing.T) {
			mux := http.NewServeMux()
			server := httptest.NewServer(mux)
			t.Cleanup(server.Close)
			w := &world{T: t, now: time.Now()}
			if kind == "folder" {
				local := folder.New(t.TempDir(), server.URL, secret.Fixed("key"))
				mux.Handle("/", local)
				w.blobs = local
			} else {
				backend := s3mem.New()
				w.check(backend.CreateBucket("files"))
				mux.Handle("/", gofakes3.New(backend).Server())
				w.blobs = bucket.New(awsclient.Local(server.URL), "files")
			}
			table, err := bolt.Open(filepath.Join(t.TempDir(), "table"))
			w.check(err)
			t.Cleanup(func() { w.check(table.Close()) })
			w.table = &watchedTable{Store: table, saved: make(chan files.SavedEvent, 100)}
			w.Files = files.New(files.Config{Store: w.table, Blobs: w.blobs, Now: func() time.Time { return w.now }, Retention: retention, Local: true})
			test(w)
		})
	}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) wantError(err, kind error, words string) {
	w.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		w.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func (w *world) send(upload blob.Upload, content []byte) (int, []byte) {
	w.Helper()
	request, err := http.NewRequestWithContext(w.Context(), upload.Method, upload.URL, bytes.NewReader(content))
	w.check(err)
	for name, value := range upload.Headers {
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	w.check(err)
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	w.check(err)
	return reply.StatusCode, body
}

func (w *world) fetch(link string) []byte {
	w.Helper()
	status, body := w.send(blob.Upload{Method: http.MethodGet, URL: link}, nil)
	if status != http.StatusOK {
		w.Fatalf("%d from %s", status, link)
	}
	return body
}

func (w *world) announce(project, mediaType string, size int) files.Slot {
	w.Helper()
	slot, err := w.Announce(w.Context(), files.Announcement{User: "ana", Project: project, Name: "Größe.bin", MediaType: mediaType, Size: new(int64(size))})
	w.check(err)
	return slot
}

func (w *world) upload(project, mediaType string, content []byte) string {
	w.Helper()
	slot := w.announce(project, mediaType, len(content))
	if status, body := w.send(slot.Upload, content); status != http.StatusOK {
		w.Fatalf("uploading: %d %s", status, body)
	}
	return slot.ID
}

func (w *world) prepare(project string, ids ...string) []file.Ref {
	w.Helper()
	refs, err := w.Prepare(w.Context(), "ana", project, ids)
	w.check(err)
	return refs
}

func (w *world) links(refs []file.Ref) []file.File {
	w.Helper()
	linked, err := w.Links(w.Context(), "ana", refs)
	w.check(err)
	inOrder := make([]file.File, len(refs))
	for i, ref := range refs {
		inOrder[i] = linked[ref.ID]
	}
	return inOrder
}

func (w *world) collect(app *registry.App, result string) (jsonval.Value, []file.Ref) {
	w.Helper()
	out, refs, err := w.Collect(w.Context(), "ana", "p", "inv_1", app, jsonval.Value(result))
	w.check(err)
	return out, refs
}

func picture() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, 960, 640)))
	return out.Bytes()
}

// hugePicture declares 50,000 × 50,000 pixels.
func hugePicture() []byte {
	out := picture()
	binary.BigEndian.PutUint64(out[16:], 50_000<<32|50_000)
	binary.BigEndian.PutUint32(out[29:], crc32.ChecksumIEEE(out[12:29]))
	return out
}

func inline(content []byte) string {
	return fmt.Sprintf(`{"type":"image","mimeType":"image/png","data":%q}`, base64.StdEncoding.EncodeToString(content))
}

func link(uri string) string { return fmt.Sprintf(`{"type":"resource_link","uri":%q}`, uri) }

func content(entries ...string) string { return `{"content":[` + strings.Join(entries, ",") + `]}` }
