package manifest

import "github.com/tapgate-dev/tapgate/shared/jsonval"

// Find follows a pointer's path, and returns nil if it leads nowhere. On a list, "*" gives
// the list of what the rest of the path finds in each element, and null counts as no elements.
func Find(in jsonval.Value, path []string) jsonval.Value {
	if len(path) > 0 && path[0] == structuredContent {
		in, path = Structured(in), path[1:]
	}
	for i, step := range path {
		if kind := in.Kind(); step == "*" && (kind == '[' || kind == 'n') {
			found := []jsonval.Value{}
			for _, element := range jsonval.Members(in) {
				value := Find(element, path[i+1:])
				if value == nil {
					return nil
				}
				found = append(found, value)
			}
			return jsonval.Of(found)
		}
		in = jsonval.Get(in, step)
	}
	return in
}

const structuredContent = "structuredContent"

// Structured returns the data in an MCP tool's result: its structuredContent or, where
// it has none, its one text that is a JSON object or list.
func Structured(result jsonval.Value) (data jsonval.Value) {
	if data := jsonval.Get(result, structuredContent); data != nil {
		return data
	}
	const maxDepth = 500
	for _, block := range jsonval.Members(jsonval.Get(result, "content")) {
		written := jsonval.Value(jsonval.String(jsonval.Get(block, "text")))
		if kind := written.Kind(); kind != '{' && kind != '[' || jsonval.Check(written, maxDepth) != nil {
			continue
		}
		if data != nil { // which of the two is meant cannot be told
			return nil
		}
		data = jsonval.Compact(written)
	}
	return data
}
