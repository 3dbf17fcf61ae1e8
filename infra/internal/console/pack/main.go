// Command pack writes the console's files into a new folder.
package main

import (
	"log"
	"os"

	"github.com/tapgate-dev/tapgate/infra/internal/console"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pack FOLDER")
	}
	if err := os.CopyFS(os.Args[1], console.Files()); err != nil {
		log.Fatal(err)
	}
}
