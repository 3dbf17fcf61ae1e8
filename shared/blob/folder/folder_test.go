package folder_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/blob/blobtest"
	"github.com/tapgate-dev/tapgate/shared/blob/folder"
	"github.com/tapgate-dev/tapgate/shared/secret"
)

func open(tb testing.TB) *folder.Store {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	s := folder.New(tb.TempDir()+"/files", server.URL, secret.Fixed("key"))
	mux.Handle(folder.Mount, s)
	return s
}

func TestSuite(t *testing.T) { blobtest.Run(t, func(t *testing.T) blob.Store { return open(t) }) }

func BenchmarkStreaming(b *testing.B) { blobtest.BenchmarkStreaming(b, open(b)) }

func TestALinkExpires(t *testing.T) {
	s := open(t)
	link, err := s.DownloadURL(t.Context(), "saved/o/a", "a", "", -time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, link, nil))
	if reply.Code != http.StatusForbidden || !strings.Contains(reply.Body.String(), "expired") {
		t.Errorf("got %d %s", reply.Code, reply.Body)
	}
}

func TestAPageOnAnotherOriginMayUpload(t *testing.T) {
	reply := httptest.NewRecorder()
	open(t).ServeHTTP(reply, httptest.NewRequest(http.MethodOptions, folder.Mount+"passing/o/a", nil))
	if h := reply.Header(); h.Get("Access-Control-Allow-Origin") != "*" || !strings.Contains(h.Get("Access-Control-Allow-Methods"), "PUT") {
		t.Errorf("got %v", h)
	}
}

func TestDeleteExpiringSparesWhatIsSavedOrRecent(t *testing.T) {
	s := open(t)
	if err := s.DeleteExpiring(t.Context(), time.Now()); err != nil {
		t.Errorf("with no folder yet: %v", err)
	}
	if err := errors.Join(s.Put(t.Context(), "passing/o/a", strings.NewReader("x"), 1), s.Copy(t.Context(), "passing/o/a", "saved/o/a")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		from time.Duration
		want error
	}{{-time.Hour, nil}, {time.Hour, blob.ErrNotFound}} {
		if err := s.DeleteExpiring(t.Context(), time.Now().Add(c.from)); err != nil {
			t.Fatal(err)
		}
		_, expiring := s.Size(t.Context(), "passing/o/a")
		_, saved := s.Size(t.Context(), "saved/o/a")
		if !errors.Is(expiring, c.want) || saved != nil {
			t.Errorf("%v from now: expiring %v, saved %v", c.from, expiring, saved)
		}
	}
}
