package grounding

import (
	"errors"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// maxQuoteSteps bounds a quote's path, since each step may read the whole result.
const maxQuoteSteps = 10

var errUnresolved = errors.New("the quote names no short string, number or boolean in the result")

// fillQuotes replaces {{result.items.0.name}}, or {{result.items[0].name}}, with
// the value as the app wrote it.
func fillQuotes(say string, result jsonval.Value) (string, error) {
	return slot.Fill(say, func(name string) (string, error) {
		path := strings.Split(strings.ReplaceAll(strings.ReplaceAll(name, "[", "."), "]", ""), ".")
		if path[0] != "result" || len(path) > 1+maxQuoteSteps {
			return "", errUnresolved
		}
		value := jsonval.Get(result, path[1:]...)
		if value == nil {
			value = jsonval.Get(toolOutput(result), path[1:]...)
		}
		switch value.Kind() {
		case '"', '0', 't', 'f':
			if text := jsonval.Text(value); len(text) <= maxLineBytes {
				return text, nil
			}
		}
		return "", errUnresolved
	})
}

// toolOutput returns the data inside an MCP tool result, or nil. The model
// writes its quotes against the tool's output, not against that envelope.
func toolOutput(result jsonval.Value) jsonval.Value {
	if structured := jsonval.Get(result, "structuredContent"); structured != nil {
		return structured
	}
	for _, content := range jsonval.Members(jsonval.Get(result, "content")) {
		if inner := embeddedJSON(jsonval.String(jsonval.Get(content, "text"))); inner != nil {
			return inner
		}
	}
	return nil
}
