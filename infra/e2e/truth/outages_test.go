package truth_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/infra/internal/local"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/service"
	"github.com/tapgate-dev/tapgate/shared/store"
)

const wipe = notes + `  - {id: wipe, name: Wipe, risk: destructive, http: {method: POST, url: "$URL/wipe"}}`

var errOutage = errors.New("outage")

type noRegistry struct{ store.Store }

func (s noRegistry) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if key.Partition == "registry" {
		return nil, errOutage
	}
	return s.Store.Get(ctx, key)
}

type noSecret struct{}

func (noSecret) Values(context.Context) ([]string, error) { return nil, errOutage }

// adaThrough returns Ada's client for one more process on the same table, with a part of it broken.
func (a *api) adaThrough(breakIt func(*service.Platform)) world.Client {
	platform := a.Service.Platform
	platform.Output = io.Discard
	breakIt(&platform)
	process := service.New(platform)
	server := httptest.NewServer(process.Handler("broken", local.Routes(process)...))
	a.T.Cleanup(server.Close)
	ada := a.ada
	ada.URL = server.URL
	return ada
}

func TestAFailedReadAfterTheClaimCostsNoTap(t *testing.T) {
	eachAPI(t, wipe, func(_ *testing.T, a *api) {
		for _, breakIt := range []func(*service.Platform){
			func(p *service.Platform) { p.Store = noRegistry{p.Store} },
			func(p *service.Platform) {
				working, root := p.Secret, p.Settings.RootSecret
				p.Secret = func(setting string) secret.Source {
					if setting == root {
						return noSecret{}
					}
					return working(setting)
				}
			},
		} {
			ada, asked, done := a.adaThrough(breakIt), a.invoke("wipe", `{}`), a.invoke("add", `{}`)
			ada.Respond(asked.Card(), "accept")
			a.reaches(asked, "state", "done").WantEach("history", "event", "proposed asked approved postponed done")
			ada.Undo(done.Text("id")).Want("state", "running")
			a.reaches(done, "undo/state", "undone")
			a.wantRequests("POST /notes", "POST /wipe", "DELETE /notes/7")
		}
	})
}

func TestAnApprovalWaitsTenMinutesForAnAppThatIsDown(t *testing.T) {
	eachAPI(t, wipe, func(t *testing.T, a *api) {
		address := a.site.Listener.Addr().String()
		a.site.Close()
		a.invoke("add", `{}`).Want("state", "failed").Want("error_code", "unreachable") // no tap is at stake

		givenUp, withdrawn := a.invoke("wipe", `{}`), a.invoke("wipe", `{}`)
		a.ada.Respond(givenUp.Card(), "accept").Want("state", "ready")
		a.Advance(10 * time.Minute)
		a.reaches(givenUp, "state", "failed").Want("error_code", "unreachable")
		a.ada.Respond(withdrawn.Card(), "accept").Want("state", "ready")
		a.Eventually("it is withdrawn between two tries", func() bool {
			return a.Agent.Post("/v1/invocations/"+withdrawn.Text("id")+"/withdraw", nil).Text("state") == "withdrawn"
		})

		kept := a.invoke("wipe", `{}`)
		a.ada.Respond(kept.Card(), "accept").Want("state", "ready")
		a.site = httptest.NewUnstartedServer(a)
		_ = a.site.Listener.Close()
		var err error
		if a.site.Listener, err = net.Listen("tcp", address); err != nil {
			t.Fatal(err)
		}
		a.site.Start()
		a.reaches(kept, "state", "done")
		a.wantRequests("POST /wipe")
	})
}

func TestARecordOfALaterReleaseIsLeftAloneAndBreaksNoList(t *testing.T) {
	eachAPI(t, wipe, func(t *testing.T, a *api) {
		card, line, known := a.invoke("wipe", `{}`), a.invoke("add", `{}`), a.invoke("wipe", `{}`)
		inFormat := func(version int64) {
			for _, later := range []world.Reply{card, line} {
				move := store.Move{Set: store.Change{store.FormatVersion.To(version)}}
				if _, err := a.Service.Store.Apply(t.Context(), invocation.ID(later.Text("id")).Key(), move); err != nil {
					t.Fatal(err)
				}
			}
		}
		inFormat(2)
		a.ada.Respond(card.Card(), "accept").Refused(503, "unavailable")
		a.ada.Undo(line.Text("id")).Refused(503, "unavailable")
		a.ada.Get("/v1/cards").WantEach("cards", "id", known.Card())
		a.ada.Get("/v1/invocations").WantEach("invocations", "id", known.Text("id"))

		inFormat(1)
		a.ada.Respond(card.Card(), "accept").Want("state", "done")
		a.ada.Undo(line.Text("id")).Want("state", "undone")
		a.wantRequests("POST /notes", "POST /wipe", "DELETE /notes/7")
	})
}
