package arguments

import (
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// FileIDs lists the files that checked arguments name, each once, in order.
func FileIDs(a *manifest.Action, args jsonval.Value) []string {
	var ids []string
	seen := map[string]bool{}
	ReplaceFiles(a, args, func(id string) jsonval.Value {
		if !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
		return nil
	})
	return ids
}

// ReplaceFiles returns args with each file id replaced. Where with returns nil,
// the id stays.
func ReplaceFiles(a *manifest.Action, args jsonval.Value, with func(id string) jsonval.Value) jsonval.Value {
	outline := Outline(a)
	if !outline.TakesFiles {
		return args
	}
	var members []jsonval.Member
	for name, value := range jsonval.Members(args) {
		if property := outline.Property(name); property != nil && property.File {
			value = replaceIDs(value, with)
		}
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	return jsonval.Object(members...)
}

func replaceIDs(value jsonval.Value, with func(id string) jsonval.Value) jsonval.Value {
	switch value.Kind() {
	case '"':
		if replacement := with(jsonval.String(value)); replacement != nil {
			return replacement
		}
	case '[':
		items := []jsonval.Value{}
		for _, item := range jsonval.Members(value) {
			items = append(items, replaceIDs(item, with))
		}
		return jsonval.Of(items)
	}
	return value
}
