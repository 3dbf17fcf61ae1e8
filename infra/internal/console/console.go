// Package console builds the admin's web page, which consoleapi serves.
package console

import (
	"embed"
	"io/fs"
	"sync"
	"testing/fstest"

	"github.com/tapgate-dev/tapgate/infra/internal/webbuild"
)

//go:embed src static
var sources embed.FS

// Files returns those in static, and the script. It is bundled on first use, so
// the local server starts no slower for it.
func Files() fs.FS { return lazy(sync.OnceValues(build)) }

type lazy func() (fs.FS, error)

func (l lazy) Open(name string) (fs.File, error) {
	files, err := l()
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

func build() (fs.FS, error) {
	script, err := webbuild.Bundle(sources, "src/main.ts")
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{"main.js": {Data: script}}
	return files, fs.WalkDir(sources, "static", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := sources.ReadFile(path)
		files[entry.Name()] = &fstest.MapFile{Data: data}
		return err
	})
}
