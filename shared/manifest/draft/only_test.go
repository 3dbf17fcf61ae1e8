package draft_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
)

func TestOnlyPicksByWholeNames(t *testing.T) {
	tools := []string{"list_pets", "get_pet", "delete_pet", "pets.count"}
	for patterns, want := range map[string]string{
		"":               "[list_pets get_pet delete_pet pets.count]",
		"*_pet LIST_*":   "[list_pets get_pet delete_pet]",
		"*pet !delete_*": "[get_pet]",
		"!*_pet":         "[list_pets pets.count]",
		"pet":            `--only "pet" matches nothing`,
		"get.pet":        `--only "get.pet" matches nothing`,
		"get_pet !x":     `--only "!x" matches nothing`,
		"!*":             "--only leaves nothing",
	} {
		picked, err := draft.Only(tools, strings.Fields(patterns), func(name string) []string { return []string{name} })
		got := fmt.Sprint(picked)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", patterns, got, want)
		}
	}
}
