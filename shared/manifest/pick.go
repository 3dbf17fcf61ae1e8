package manifest

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Pick returns a result with only the parts that the pointers lead to, each where it stood.
// "*" is every item or member. A result that has no parts, such as a text, stays whole.
func Pick(result jsonval.Value, pointers []string) jsonval.Value {
	paths := make([][]string, len(pointers))
	for i, pointer := range pointers {
		paths[i] = slices.Collect(jsontext.Pointer(pointer).Tokens())
	}
	if picked := pick(result, paths); picked != nil {
		return picked
	}
	return result
}

// pick returns nil if the paths go on below a value that has no parts. An object in which
// they find nothing stays as {}, so that a list keeps its length.
func pick(value jsonval.Value, paths [][]string) jsonval.Value {
	kind := value.Kind()
	if kind == 'n' || slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }) {
		return value
	}
	if kind != '{' && kind != '[' {
		return nil
	}
	var members []jsonval.Member
	var below [][]string
	for name, member := range jsonval.Members(value) {
		below = below[:0]
		for _, path := range paths {
			if path[0] == name || path[0] == "*" {
				below = append(below, path[1:])
			}
		}
		if len(below) == 0 {
			continue
		}
		if picked := pick(member, below); picked != nil {
			members = append(members, jsonval.Member{Name: name, Value: picked})
		}
	}
	if kind == '{' {
		return jsonval.Object(members...)
	}
	if len(members) == 0 { // an empty list would say that there is nothing
		return value
	}
	items := make([]jsonval.Value, len(members))
	for i, member := range members {
		items[i] = member.Value
	}
	return jsonval.Of(items)
}
