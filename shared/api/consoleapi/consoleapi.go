// Package consoleapi serves the console's files. They hold no credential: the
// page asks for an admin key, and uses the admin API as any client would.
package consoleapi

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"path"

	"github.com/tapgate-dev/tapgate/shared/api"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// policy lets the page run only its own script, and talk only to its own API.
// Images may come from wherever an app's icon may.
func policy(local bool) string {
	icons := "https:"
	if local {
		icons += " http:"
	}
	return "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' " + icons +
		"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
}

// Routes serves what infra/internal/console builds.
func Routes(files fs.FS, local bool) []api.Route {
	file := func(r *api.Request) (any, error) {
		return serve(files, cmp.Or(r.PathValue("file"), "index.html"), policy(local))
	}
	return []api.Route{
		{Pattern: function.Console, Handle: file},
		{Pattern: "GET /console/{file}", Handle: file},
		{Pattern: "GET /console/{$}", Handle: func(*api.Request) (any, error) {
			return http.RedirectHandler("/console", http.StatusFound), nil
		}},
	}
}

func serve(files fs.FS, name, policy string) (http.Handler, error) {
	mediaType := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}[path.Ext(name)]
	content, err := fs.ReadFile(files, name)
	if mediaType == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return nil, problem.New(problem.NotFound, "the console has no such file")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "no-referrer")
		_, _ = w.Write(content)
	}), err
}
