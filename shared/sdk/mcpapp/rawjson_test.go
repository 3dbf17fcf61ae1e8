package mcpapp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestLookupReturnsAValueAsItWasWritten(t *testing.T) {
	for text, want := range map[string]string{
		` { "x": [{"a": 1}], "a" : { "b" : 1.50 } } `: `1.50`,
		`{"\u0061": {"b": [9007199254740993, "<"]}}`:  `[9007199254740993, "<"]`,
		`{"a": {"b": null}}`:                          `null`,
		`{"A": {"b": 1}}`:                             ``,
		`{"a": ["b", 1]}`:                             ``,
		`{"a": {"b": `:                                ``,
		`{1: 2}`:                                      ``,
		``:                                            ``,
	} {
		if got := lookup(json.RawMessage(text), "a", "b"); string(got) != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAFormsRepeatedKeyIsRefused(t *testing.T) {
	form, err := (&jsonschema.Schema{Type: "object"}).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var content struct{ Amount int }
	err = decodeContent(json.RawMessage(`{"amount": 5000, "amount": 5}`), form, &content)
	if err == nil || !strings.Contains(err.Error(), "/amount and /amount") {
		t.Errorf("got %v with %+v", err, content)
	}
}
