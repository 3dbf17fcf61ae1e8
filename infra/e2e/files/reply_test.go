package files_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/world"
)

func TestABinaryReplyBecomesAFile(t *testing.T) {
	world.Each(t, func(t *testing.T, w *world.World) {
		album, content := w.App("album", albumManifest), "%PDF-"+strings.Repeat("\x00\xff", 3<<19) // over a result's limit
		export := func(length int) world.Reply {
			album.On("export", func(out http.ResponseWriter, _ *http.Request) {
				out.Header().Set("Content-Disposition", `attachment; filename="March.pdf"`)
				if length > 0 {
					out.Header().Set("Content-Length", strconv.Itoa(length))
				}
				_, _ = io.WriteString(out, content)
			})
			return collected(w, w.Agent.Invoke(world.Object{"user": "ana", "app": "album", "action": "export"}).Want("state", "done"))
		}
		for _, length := range []int{len(content), 0} {
			got := export(length).Want("result/type", "file").Want("result/name", "March.pdf").Want("result/media_type", "application/pdf")
			if string(fetch(w, got.Text("blocks/0/props/files/0/url")).Body) != content {
				t.Errorf("with a length of %d, the file has other bytes", length)
			}
		}
		export(len(content)+1).Want("result/id", "").Want("result/error", "the download was cut short")
		export(101<<20).Want("result/id", "").Want("result/error", "the file is larger than 100 MB")

		album.Answers("export", 200, `{"type":"resource_link","uri":"tapgate:reply:x"}`)
		collected(w, w.Agent.Invoke(world.Object{"user": "ana", "app": "album", "action": "export"})).Want("result/error", "its bytes were not kept")
	})
}
