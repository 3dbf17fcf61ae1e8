package mcp

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The SDK decodes a message into maps of sixty times its size, so it is given
// only what it needs.
const (
	longResultBytes = 64 << 10
	// maxDecodedBytes has room for the largest schema that a manifest can hold.
	maxDecodedBytes = 320 << 10
)

// trimForSDK cuts a list of tools or a long result down to what the SDK needs. If it cuts
// anything, kept is the result for Tapgate to read. lastMethod is the last request's method.
func trimForSDK(message jsonval.Value, lastMethod, tool string) (passed, kept jsonval.Value) {
	if lastMethod != methodList && (lastMethod != methodCall || len(message) <= longResultBytes) {
		return message, nil
	}
	if kept = jsonval.Get(message, "result"); kept == nil {
		return message, nil
	}
	result := jsonval.Value(`{"content":[]}`)
	if lastMethod == methodList {
		listed := jsonval.Get(kept, "tools")
		if tool != "" {
			listed = onlyTool(listed, tool)
		}
		result = jsonval.With(pick(kept, "resultType", "ttlMs", "cacheScope"), "tools", listed)
		kept = jsonval.With(pick(kept, "nextCursor"), "tools", listed)
	}
	return jsonval.Object(append(pickMembers(message, "jsonrpc", "id"), jsonval.Member{Name: "result", Value: result})...), kept
}

// onlyTool returns a list of just the named tool, with the fields that a call needs.
func onlyTool(tools jsonval.Value, name string) jsonval.Value {
	for _, tool := range jsonval.Members(tools) {
		if len(tool) > len(name) && jsonval.String(jsonval.Get(tool, "name")) == name {
			return slices.Concat([]byte("["), pick(tool, "name", "inputSchema", "annotations"), []byte("]"))
		}
	}
	return jsonval.Value("[]")
}

func pick(object jsonval.Value, names ...string) jsonval.Value {
	return jsonval.Object(pickMembers(object, names...)...)
}

// pickMembers reads the object once, and takes the first member of each name.
func pickMembers(object jsonval.Value, names ...string) (members []jsonval.Member) {
	for name, value := range jsonval.Members(object) {
		if i := slices.Index(names, name); i >= 0 {
			members, names = append(members, jsonval.Member{Name: name, Value: value}), slices.Delete(names, i, i+1)
		}
	}
	return members
}
