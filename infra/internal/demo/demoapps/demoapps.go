// Package demoapps holds the apps that `tapgate dev` loads when it is given none.
// They are written as anyone's would be: on the app SDK, reached over HTTP.
package demoapps

import (
	"embed"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

// Prefix is the path under which the apps are served.
const Prefix = "/_demo/apps/"

// Each app has <id>.yaml, in which $APPS stands for the URL of Prefix, and <id>.svg.
//
//go:embed *.yaml *.svg
var assets embed.FS

// Config says where the apps live.
type Config struct {
	Dir    string                  // for their state
	URL    string                  // the server's, with no path
	Secret func(app string) string // an app's signing secret, asked for at each call
}

// Apps is the http.Handler for Prefix. It expects whole paths.
type Apps struct {
	config    Config
	db        *bbolt.DB
	mux       *http.ServeMux
	manifests [][]byte
}

// New opens the apps' state. Close releases it.
func New(config Config) (*Apps, error) {
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(filepath.Join(config.Dir, "demo.db"), 0o600, &bbolt.Options{Timeout: time.Second})
	if err != nil {
		return nil, fmt.Errorf("opening the demo apps' state in %s: %w", config.Dir, err)
	}
	apps := &Apps{config: config, db: db, mux: http.NewServeMux()}
	for _, add := range []func(*Apps) error{addGrocer, addBlog, addContacts, addStudio, addPrintshop} {
		if err := add(apps); err != nil {
			_ = db.Close()
			return nil, err
		}
	}
	return apps, nil
}

// Manifests are the apps' manifests, as YAML.
func (a *Apps) Manifests() [][]byte { return a.manifests }

func (a *Apps) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

// Close releases the state.
func (a *Apps) Close() error { return a.db.Close() }

// add serves an app at $APPS/<id> and its icon at $APPS/<id>.svg.
func (a *Apps) add(id string, handler http.Handler) error {
	manifest, err := assets.ReadFile(id + ".yaml")
	if err != nil {
		return err
	}
	a.manifests = append(a.manifests, []byte(strings.ReplaceAll(string(manifest), "$APPS/", a.config.URL+Prefix)))
	a.mux.Handle(Prefix+id, handler)
	a.mux.HandleFunc("GET "+Prefix+id+".svg", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, id+".svg")
	})
	return nil
}

func (a *Apps) secrets(id string) app.Secrets {
	return func() []string { return []string{a.config.Secret(id)} }
}
