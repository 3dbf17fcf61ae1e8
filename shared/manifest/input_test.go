package manifest_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestModelsAreToldThatUnlistedArgumentsAreRefused(t *testing.T) {
	for input, want := range map[string]string{
		``: `{"type":"object","properties":{}}`,
		`{"properties":{"z":{"maximum":1.50},"a":{}}}`:                  `{"type":"object","properties":{"z":{"maximum":1.50},"a":{}},"additionalProperties":false}`,
		`{"type":"object","properties":{},"additionalProperties":true}`: `{"type":"object","properties":{},"additionalProperties":true}`,
		`{"properties":{},"allOf":[{"properties":{"a":{}}}]}`:           `{"type":"object","properties":{"a":{}},"additionalProperties":false}`,
	} {
		if got := string((&manifest.Action{Input: []byte(input)}).InputSchema()); got != want {
			t.Errorf("%s: got %s", input, got)
		}
	}
}
