package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

func (w *world) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.Cleanup(server.Close)
	return server.URL
}

func TestReturnedKnowsFilesFromData(t *testing.T) {
	for result, want := range map[string]bool{
		content(inline(nil)):                     true,
		content(link("https://a.example")):       true,
		"[1," + link("https://a.example") + "]":  true,
		inline(nil):                              true,
		content(`{"type":"text","text":"uri"}`):  false,
		content(`{"type":"file","uri":"x"}`):     false,
		`{"type":"image","uri":"x","data":"ab"}`: false,
		`{"nested":` + inline(nil) + `}`:         false,
		`"uri"`:                                  false,
		``:                                       false,
	} {
		if files.Returned(jsonval.Value(result)) != want {
			t.Errorf("%s: want %v", result, want)
		}
	}
}

func TestEveryShapeBecomesAFileAndTheRestStaysAsItWas(t *testing.T) {
	onBoth(t, func(w *world) {
		host := w.serve(func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(picture()) })
		const text = `{"type":"text","text":"Here","n":1.50}`
		out, refs := w.collect(studio, `{"total":9007199254740993,"content":[`+strings.Join([]string{
			text, inline(picture()),
			`{"type":"audio","mimeType":"audio/mpeg","data":"c29uZw=="}`,
			`{"type":"resource","resource":{"uri":"file:///a/b.pdf","mimeType":"application/pdf","blob":"JVBERg=="}}`,
			`{"type":"resource","resource":{"uri":"note://1","text":"a note"}}`,
			link(host + "/big%20cat.png?signature=1"),
		}, ",")+`],"_meta":{}}`)

		var got []string
		for _, f := range w.links(refs) {
			got = append(got, fmt.Sprintf("%s %s %v %.4q", f.Name, f.MediaType, f.ThumbnailURL != "", w.fetch(f.URL)))
		}
		if diff := cmp.Diff([]string{
			`image-1.png image/png true "\x89PNG"`, `audio-2.mp3 audio/mpeg false "song"`, `b.pdf application/pdf false "%PDF"`,
			`file-4.txt text/plain false "a no"`, `big cat.png image/png true "\x89PNG"`,
		}, got); diff != "" {
			w.Error(diff)
		}
		note := `{"type":"file","id":"` + refs[3].ID + `","name":"file-4.txt","media_type":"text/plain","size":6,"text":"a note"}`
		if !bytes.HasPrefix(out, []byte(`{"total":9007199254740993,"content":[`+text)) || !bytes.Contains(out, []byte(note)) ||
			!bytes.HasSuffix(out, []byte(`],"_meta":{}}`)) || bytes.Contains(out, []byte("http")) || files.Returned(out) {
			w.Errorf("got %s", out)
		}
		if diff := cmp.Diff(refs[4:], w.prepare("p", jsonval.String(jsonval.Get(out, "content", "5", "id")))); diff != "" {
			w.Error(diff)
		}
	})
}

func TestOneBadFileLosesNoOther(t *testing.T) {
	onBoth(t, func(w *world) {
		host := w.serve(func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Content-Length", "9000000")
			_, _ = out.Write(make([]byte, 5_000_000))
		})
		out, refs := w.collect(studio, content(
			link(host), link("note://1"), `{"type":"image","mimeType":"image/png","data":"?"}`, inline(hugePicture()), inline(picture())))
		shown := w.links(refs)
		for i, cause := range []string{"cut short", "not HTTPS", "not base64", "megapixels"} {
			told := jsonval.Get(out, "content", fmt.Sprint(i))
			if !strings.Contains(shown[i].Error, cause) || shown[i].URL != "" || jsonval.Get(told, "id") != nil || !bytes.Contains(told, []byte(cause)) {
				w.Errorf("want %q: got %+v and %s", cause, shown[i], told)
			}
		}
		if !bytes.Equal(w.fetch(shown[4].URL), picture()) || jsonval.String(jsonval.Get(out, "content", "0", "uri")) != host {
			w.Errorf("got %s", out)
		}
	})
}

func TestFilesPastTheLimitStayInTheResult(t *testing.T) {
	onBoth(t, func(w *world) {
		out, refs := w.collect(studio, content(slices.Repeat([]string{inline([]byte("x"))}, file.MaxPerCall+2)...))
		if last := w.links(refs)[file.MaxPerCall]; last.Name != "2 more" || last.Error == "" || bytes.Count(out, []byte(`"data"`)) != 2 {
			w.Errorf("got %+v and %s", last, out)
		}
	})
}

func TestCollectorsAgreeOnALinkThatChanges(t *testing.T) {
	onBoth(t, func(w *world) {
		var hits atomic.Int32
		result := content(link(w.serve(func(out http.ResponseWriter, _ *http.Request) {
			_, _ = out.Write(make([]byte, hits.Add(1)))
		})))
		var racers sync.WaitGroup
		seen := make([][]file.Ref, 8)
		for i := range seen {
			racers.Go(func() { _, seen[i], _ = w.Collect(w.Context(), "ana", "p", "inv_1", studio, jsonval.Value(result)) })
		}
		racers.Wait()
		before := hits.Load()
		_, refs := w.collect(studio, result)
		for _, other := range seen {
			if !slices.Equal(other, refs) {
				w.Errorf("got %+v and %+v", other, refs)
			}
		}
		if size := len(w.fetch(w.links(refs)[0].URL)); size != int(refs[0].Size) || hits.Load() != before {
			w.Errorf("%d bytes for %+v, after %d more downloads", size, refs[0], hits.Load()-before)
		}
	})
}

func TestCollectingGoesOnAfterAnOutageOrADeadline(t *testing.T) {
	onBoth(t, func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		var slow sync.Once
		result := content(link(w.serve(func(out http.ResponseWriter, r *http.Request) {
			slow.Do(func() { cancel(); <-r.Context().Done() })
			_, _ = out.Write(picture())
		})))
		if _, _, err := w.Collect(ctx, "ana", "p", "inv_1", studio, jsonval.Value(result)); !errors.Is(err, context.Canceled) {
			w.Errorf("out of time: got %v", err)
		}
		w.table.down.Store(true)
		if _, _, err := w.Collect(w.Context(), "ana", "p", "inv_1", studio, jsonval.Value(result)); err == nil {
			w.Error("no error in an outage")
		}
		w.table.down.Store(false)
		if _, refs := w.collect(studio, result); refs[0].Error != "" || refs[0].Thumbnail == "" {
			w.Errorf("got %+v", refs)
		}
	})
}

func TestAnAppCannotReturnAnothersFileAsItsOwn(t *testing.T) {
	onBoth(t, func(w *world) {
		id := w.upload("p", "image/png", picture())
		handed := w.links(w.prepare("p", id))[0].URL
		redirect := w.serve(http.RedirectHandler(handed, http.StatusFound).ServeHTTP)
		_, refs := w.collect(studio, content(link(handed), link(redirect), `{"type":"file","id":"`+id+`"}`))
		if len(refs) != 2 || !strings.Contains(refs[0].Error, "has an owner") || refs[1].Error != refs[0].Error {
			w.Errorf("got %+v", refs)
		}
		if moved, _ := w.Unconsented(w.Context(), "ana", "p", w.prepare("p", id), studio); len(moved) != 1 || moved[0].App != "" {
			w.Errorf("the file is now from %+v", moved)
		}
	})
}

func BenchmarkReturnedWithNoFiles(b *testing.B) {
	for _, size := range []int{100, 2 << 20} {
		result := jsonval.Value(content(`{"type":"text","text":"` + strings.Repeat("a", size) + `"}`))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				files.Returned(result)
			}
		})
	}
}
