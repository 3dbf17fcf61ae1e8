package agent

import (
	"bytes"
	"encoding/json"
)

const (
	sayArgument = "_say"
	saySchema   = `{"type":"string","description":"Optional. One sentence, in the user's language, that tells them this was done. ` +
		`It is shown beside an Undo button, if every number in it is one that a tool returned. {{result.name}} quotes this call's result."}`
)

type object = map[string]json.RawMessage

// withSay adds _say to a schema, unless the action has an argument of that name itself.
func withSay(input json.RawMessage) (json.RawMessage, bool) {
	var schema, properties object
	if json.Unmarshal(input, &schema) != nil || schema == nil {
		return input, false
	}
	_ = json.Unmarshal(schema["properties"], &properties) // a schema may list none
	if properties[sayArgument] != nil {
		return input, false
	}
	// Append to the JSON text. A map would lose the order of the properties, which
	// is the order in which a model fills them in.
	listed := "{"
	if len(properties) > 0 {
		listed = string(bytes.TrimSuffix(schema["properties"], []byte("}"))) + ","
	}
	schema["properties"] = json.RawMessage(listed + `"` + sayArgument + `":` + saySchema + "}")
	extended, err := encode(schema)
	if err != nil {
		return input, false
	}
	return extended, true
}

// splitSay separates _say from the arguments. Malformed arguments are returned as
// they are, for Invoke to refuse.
func splitSay(args json.RawMessage) (rest json.RawMessage, say string) {
	var members object
	if json.Unmarshal(args, &members) != nil || members[sayArgument] == nil {
		return args, ""
	}
	_ = json.Unmarshal(members[sayArgument], &say) // if it is not a string, Tapgate uses its own wording
	delete(members, sayArgument)
	rest, err := encode(members)
	if err != nil {
		return args, ""
	}
	return rest, say
}
