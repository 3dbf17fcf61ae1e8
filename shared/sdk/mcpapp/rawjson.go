package mcpapp

import (
	"bytes"
	"encoding/json"
	"iter"
)

// members yields a JSON object's members in order, repeated keys included, with
// each value as it was written. It yields nothing for any other JSON.
func members(object json.RawMessage) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		decoder := json.NewDecoder(bytes.NewReader(object))
		if token, _ := decoder.Token(); token != json.Delim('{') {
			return
		}
		for decoder.More() {
			token, _ := decoder.Token()
			name, isName := token.(string)
			var value json.RawMessage
			if !isName || decoder.Decode(&value) != nil || !yield(name, value) {
				return
			}
		}
	}
}

// lookup follows keys down through nested objects. It returns nil if one is missing.
func lookup(value json.RawMessage, path ...string) json.RawMessage {
	if len(path) == 0 {
		return value
	}
	for name, member := range members(value) {
		if name == path[0] {
			return lookup(member, path[1:]...)
		}
	}
	return nil
}
