package files_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/registry"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

func appCalled(id string) *registry.App {
	return &registry.App{App: &manifest.App{ID: id, Name: printshop.Name}}
}

// wantAsked returns one of the files that the user is asked about.
func (w *world) wantAsked(user, project string, refs []file.Ref, to, wantFrom string, wantFiles int) (one file.Ref) {
	w.Helper()
	var from file.Party
	moved, err := w.Unconsented(w.Context(), user, project, refs, appCalled(to))
	if len(moved) > 0 {
		one, from = moved[0], moved[0].Owner(user)
	}
	if err != nil || from.ID != wantFrom || len(moved) != wantFiles {
		w.Errorf("to %s in %s: asked about %d files from %q, %v", to, project, len(moved), from.ID, err)
	}
	return one
}

func TestConsentIsOncePerUserProjectAndPairOfOwners(t *testing.T) {
	onBoth(t, func(w *world) {
		_, made := w.collect(studio, content(inline(nil), inline(nil)))
		_, printed := w.collect(appCalled("printshop"), content(inline(nil)))
		_, namesake := w.collect(appCalled("ana"), content(inline(nil)))
		mixed := []file.Ref{printed[0], made[0], w.prepare("p", w.upload("p", "", nil))[0], made[1]}

		w.wantAsked("ana", "p", made, "studio", "", 0)
		w.check(w.Consent(w.Context(), "ana", "p", w.wantAsked("ana", "p", mixed, "printshop", "studio", 2), appCalled("printshop")))
		w.check(w.Consent(w.Context(), "ana", "p", w.wantAsked("ana", "p", mixed, "printshop", "ana", 1), appCalled("printshop")))
		w.wantAsked("ana", "p", mixed, "printshop", "", 0)

		w.wantAsked("ana", "q", made, "printshop", "studio", 2)
		w.wantAsked("ben", "p", made, "printshop", "studio", 2)
		w.wantAsked("ana", "p", made, "blog", "studio", 2)
		w.wantAsked("ana", "p", printed, "studio", "printshop", 1)
		w.wantAsked("ana", "p", namesake, "printshop", "ana", 1)
	})
}

func TestARevokedConsentIsAskedAgain(t *testing.T) {
	onBoth(t, func(w *world) {
		_, made := w.collect(studio, content(inline(nil)))
		from := made[0].Owner("ana")
		for _, project := range []string{"p", "p", "q"} {
			w.check(w.Consent(w.Context(), "ana", project, made[0], appCalled("printshop")))
		}
		if all, _, err := w.Consents(w.Context(), "ana", nil, page.Request{}); len(all) != 2 {
			w.Errorf("got %v, %v", all, err)
		}
		listed, _, err := w.Consents(w.Context(), "ana", new("p"), page.Request{})
		if err != nil || len(listed) != 1 || listed[0].From != from || listed[0].To != printshop {
			w.Fatalf("got %v, %v", listed, err)
		}

		w.wantError(w.Revoke(w.Context(), "ben", listed[0].ID), problem.NotFound, "")
		w.wantAsked("ana", "p", made, "printshop", "", 0)
		w.check(w.Revoke(w.Context(), "ana", listed[0].ID))
		w.wantAsked("ana", "p", made, "printshop", "studio", 1)
		w.wantAsked("ana", "q", made, "printshop", "", 0)
		w.wantError(w.Revoke(w.Context(), "ana", listed[0].ID), problem.NotFound, "")
	})
}
