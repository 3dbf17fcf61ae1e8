package files_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const deskManifest = `
id: desk
name: Desk
actions:
  - id: attach
    name: Attach
    input: {properties: {tickets: {type: array}, document: {type: string, format: file}, note: {type: string}}}
    http:
      method: POST
      url: $API/tickets/{{tickets}}/attachments
      headers: {Content-Type: multipart/form-data}
      body: {attachment: "{{document}}", note: "{{note}}"}
`

func TestAFileGoesToARESTAPIOnlyAfterConsentAndApproval(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		var calls atomic.Int32
		api := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			file, header, err := r.FormFile("attachment")
			if err != nil {
				http.Error(out, err.Error(), http.StatusBadRequest)
				return
			}
			content, _ := io.ReadAll(file)
			_, _ = out.Write(jsonval.Of(strings.Join([]string{r.URL.Path, header.Filename, string(content), r.FormValue("note")}, "|")))
		}))
		defer api.Close()
		w.App("desk", strings.ReplaceAll(deskManifest, "$API", api.URL))
		ana, id := w.User("ana"), upload(w, w.Agent, "text/csv", "a,b")

		args := world.Object{"tickets": []int{7, 8}, "document": id, "note": id}
		asked := w.Agent.Invoke(world.Object{"user": "ana", "project": "p", "app": "desk", "action": "attach", "args": args})
		approval := ana.Respond(asked.WantEach("blocks", "type", "consent_card").Card(), "accept")
		if calls.Load() != 0 {
			t.Fatal("the file was sent before the approval")
		}
		ana.Respond(approval.Card(), "accept").Want("state", "done")
		read(w.Agent, asked).Want("result", "/tickets/7,8/attachments|a file|a,b|"+id)
	})
}
