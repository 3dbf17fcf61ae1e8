// Command pack writes the web SDK's scripts into the folder that it is given.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/tapgate-dev/tapgate/infra/internal/webbuild"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pack FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	scripts, err := webbuild.Package()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(folder, name), script, 0o644); err != nil {
			return err
		}
	}
	return nil
}
