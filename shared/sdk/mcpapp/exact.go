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

// answerOf prefers the answer's raw JSON. A server without Handler has none, so it
// uses what the MCP SDK decoded, and refuses a number that may have been rounded.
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

// decodeContent validates a form's content against its schema, and decodes it.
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
		// A schema for "amount" does not check "Amount", yet an untagged field would accept either.
		sameButForCase := func(listed string) bool { return strings.EqualFold(listed, name) }
		if fields[name] == nil && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), sameButForCase) {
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

// plainInteger rewrites 2.0 as 2. JSON Schema counts 2.0 as an integer, but
// encoding/json will not decode it into an int.
func plainInteger(number json.RawMessage) json.RawMessage {
	if exact, ok := new(big.Rat).SetString(string(number)); ok && exact.IsInt() {
		return json.RawMessage(exact.Num().String())
	}
	return number
}
