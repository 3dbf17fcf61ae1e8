package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/files/download"
	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/registry"
)

// keptReply starts the link of a file whose bytes KeepReply has stored. An app that wrote
// such a link itself would reach nothing, since the id follows from its own invocation.
const keptReply = "tapgate:reply:"

// KeepReply streams a binary reply to the file store, and returns a result from which
// Collect makes the file, or says why there is none.
func (f *Files) KeepReply(ctx context.Context, user, project, invocation string, app *registry.App, name string, reply *http.Response) jsonval.Value {
	e := entry{Type: "resource_link", URI: keptReply + rand.Text(), Name: cleanName(name), MimeType: cleanMediaType(reply.Header.Get("Content-Type"))}
	ref := file.Ref{ID: collection{f, user, project, invocation, app}.id(e.URI)}
	err := download.Read(reply, func(body download.Body) error {
		return f.config.Blobs.Put(ctx, bytesKey(ref), body.Reader, body.Size)
	})
	block := map[string]string{"type": e.Type, "uri": e.URI, "name": e.Name, "mimeType": e.MimeType}
	if fault, ok := errors.AsType[download.Error](err); ok {
		block["error"] = fault.Error()
	} else if err != nil {
		logline.Fault(ctx, fmt.Errorf("storing a reply as a file: %w", err))
		block["error"] = "it could not be stored"
	}
	return jsonval.Of(block)
}

func (e entry) isKeptReply() bool {
	return e.Type == "resource_link" && strings.HasPrefix(e.URI, keptReply)
}
