package mcpapp

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

// The MCP SDK decodes a form's content and a call's _meta into float64s, which
// round a long number. So both are read from the request's own text.

// answer is a reply to a question, with its content as the client wrote it.
type answer struct {
	Action  string          `json:"action"`
	Content json.RawMessage `json:"content,omitempty"`
}

// answerOf falls back on what the SDK decoded when the text is not to be had, as
// on a server without Handler. It then refuses a number that may have been rounded.
func answerOf(result *mcp.ElicitResult, text json.RawMessage) (*answer, error) {
	if len(text) > 0 {
		return &answer{result.Action, lookup(text, "content")}, nil
	}
	for name, value := range result.Content {
		if number, ok := value.(float64); ok && math.Abs(number) >= 1<<53 {
			return nil, fmt.Errorf("the number in %s is too long to be read exactly without mcpapp.Handler", name)
		}
	}
	content, err := json.Marshal(result.Content)
	return &answer{result.Action, content}, err
}

// decodeContent holds a form's content to its schema, and decodes it.
func decodeContent(content json.RawMessage, form *jsonschema.Resolved, into any) error {
	if len(content) == 0 || string(content) == "null" {
		content = json.RawMessage("{}")
	}
	var values map[string]any
	if err := json.Unmarshal(content, &values); err != nil {
		return err
	}
	if err := form.Validate(values); err != nil {
		return err
	}
	fields := form.Schema().Properties
	var pairs []string
	for name, value := range members(content) {
		// The schema lets Amount pass unchecked, and an untagged field would take it for amount.
		isLike := func(listed string) bool { return strings.EqualFold(listed, name) }
		if fields[name] == nil && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), isLike) {
			return fmt.Errorf("the key /%s differs in case from the form's", name)
		}
		if fields[name] != nil && fields[name].Type == "integer" {
			value = plainInteger(value)
		}
		key, _ := json.Marshal(name) // a string always encodes
		pairs = append(pairs, string(key)+":"+string(value))
	}
	return app.Decode([]byte("{"+strings.Join(pairs, ",")+"}"), into)
}

// plainInteger spells 2.0 as 2: a schema takes it for an integer, and an int does not.
func plainInteger(number json.RawMessage) json.RawMessage {
	if exact, ok := new(big.Rat).SetString(string(number)); ok && exact.IsInt() {
		return json.RawMessage(exact.Num().String())
	}
	return number
}
