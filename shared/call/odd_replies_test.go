package call_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestAReplyIsReadHoweverItStarts(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`{"ok":false,"error":"No"}`, ""), "\x00") + "\x00"
	got := answer(t, manifest.Read, manifest.HTTP{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, utf16)
	})
	if got.Status != failed || got.Error != "No" {
		t.Errorf("UTF-16: got %+v", got)
	}
	page := `<?xml version="1.0"?><!-- error --><html><style>` + strings.Repeat("a{}", 1000) + `</style><p>Too late</p>`
	if got := answer(t, manifest.Write, manifest.HTTP{}, replying(400, page)); string(got.Result) != `"Too late"` {
		t.Errorf("a page: got %s", got.Result)
	}
}
