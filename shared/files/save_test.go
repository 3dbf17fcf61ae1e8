package files_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/shared/blob"
	"github.com/tapgate-dev/tapgate/shared/files"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

func (w *world) save(id string, to files.Place) {
	w.Helper()
	w.now = w.now.Add(time.Second)
	_, err := w.Save(w.Context(), "ana", id, to)
	w.check(err)
}

// wantListed reads two files a page.
func (w *world) wantListed(in files.Place, project *string, want ...string) {
	w.Helper()
	var ids []string
	for cursor := new(""); cursor != nil; {
		listed, next, err := w.List(w.Context(), files.Listing{User: "ana", In: in, Project: project, Page: page.Request{Limit: 2, Cursor: *cursor}})
		w.check(err)
		for _, f := range listed {
			ids = append(ids, f.ID)
		}
		cursor = next
	}
	if !slices.Equal(ids, want) {
		w.Errorf("in the %s: got %v, want %v", in, ids, want)
	}
}

func TestASavedFileOutlivesTheRecord(t *testing.T) {
	onBoth(t, func(w *world) {
		_, refs := w.collect(studio, content(inline(picture()), inline(picture())))
		w.save(refs[0].ID, files.Library)
		w.now = w.now.Add(10 * retention)
		w.check(w.blobs.DeletePrefix(w.Context(), blob.Expiring+"/"+string(store.OwnerOf("ana"))+"/"))

		kept := w.prepare("another project", refs[0].ID)
		if shown := w.links(kept)[0]; !bytes.Equal(w.fetch(shown.URL), picture()) || len(w.fetch(shown.ThumbnailURL)) == 0 || kept[0].App != "studio" {
			w.Errorf("got %+v", kept)
		}
		w.save(refs[0].ID, files.Project)
		w.wantListed(files.Project, new("p"), refs[0].ID)
		_, err := w.Save(w.Context(), "ana", refs[1].ID, files.Library)
		w.wantError(err, problem.NotFound, "")

		w.check(store.Each(w.Context(), w.table, store.Query{Index: store.Local1, Partition: store.OwnerOf("ana").Partition()}, func(item store.Item) error {
			if store.DeleteAtSeconds.Of(item) != 0 {
				w.Errorf("the table would delete %v", item)
			}
			return nil
		}))
	})
}

func TestEachSavingIsAnnouncedOnce(t *testing.T) {
	onBoth(t, func(w *world) {
		_, refs := w.collect(studio, content(inline(picture())))
		for _, to := range []files.Place{files.Library, files.Library, files.Project, files.Library, files.Project} {
			w.save(refs[0].ID, to)
			w.prepare("p", refs[0].ID)
		}
		if len(w.table.saved) != 2 {
			w.Fatalf("%d events", len(w.table.saved))
		}
		for _, to := range []files.Place{files.Library, files.Project} {
			if e := <-w.table.saved; e.To != to || e.User != "ana" || e.Project != "p" || e.InvocationID != "inv_1" || !reflect.DeepEqual(e.File, refs[0].File()) {
				w.Errorf("got %+v", e)
			}
		}
	})
}

func TestSavedFilesAreListedByPlaceLatestFirst(t *testing.T) {
	onBoth(t, func(w *world) {
		var ids []string
		for _, project := range []string{"p", "p", "p", ""} {
			ids = append(ids, w.upload(project, "text/plain", []byte("x")))
			w.save(ids[len(ids)-1], files.Project)
		}
		w.save(ids[3], files.Library)
		w.save(ids[0], files.Library)
		w.wantListed(files.Project, new("p"), ids[2], ids[1], ids[0])
		w.wantListed(files.Project, new(""), ids[3])
		w.wantListed(files.Library, nil, ids[0], ids[3])
		if all, _, err := w.List(w.Context(), files.Listing{User: "ana", In: files.Project}); len(all) != 4 {
			w.Errorf("in every project: %v, %v", all, err)
		}

		_, err := w.Save(w.Context(), "ana", ids[0], "desktop")
		w.wantError(err, problem.InvalidRequest, "desktop")
		_, err = w.Save(w.Context(), "ana", w.announce("p", "", 1).ID, files.Library)
		w.wantError(err, problem.Conflict, "not been uploaded")
	})
}
