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

	"github.com/tapgate-dev/tapgate/shared/jsonval"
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
func answerOf(result *mcp.ElicitResult, text jsonval.Value) (*answer, error) {
	if len(text) > 0 {
		return &answer{result.Action, json.RawMessage(jsonval.Get(text, "content"))}, nil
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
	text := jsonval.Value(content)
	if jsonval.Absent(text) {
		text = jsonval.Value("{}")
	}
	var values map[string]any
	if err := json.Unmarshal(text, &values); err != nil {
		return err
	}
	if err := form.Validate(values); err != nil {
		return err
	}
	fields := form.Schema().Properties
	var members []jsonval.Member
	for name, value := range jsonval.Members(text) {
		// The schema lets Amount pass unchecked, and an untagged field would take it for amount.
		isLike := func(listed string) bool { return strings.EqualFold(listed, name) }
		if fields[name] == nil && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), isLike) {
			return fmt.Errorf("the key /%s differs in case from the form's", name)
		}
		if fields[name] != nil && fields[name].Type == "integer" {
			value = plainInteger(value)
		}
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	return app.Decode(jsonval.Object(members...), into)
}

// plainInteger spells 2.0 as 2: a schema takes it for an integer, and an int does not.
func plainInteger(number jsonval.Value) jsonval.Value {
	if exact, ok := new(big.Rat).SetString(string(number)); ok && exact.IsInt() {
		return jsonval.Value(exact.Num().String())
	}
	return number
}
