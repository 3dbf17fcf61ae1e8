// Package listing writes an action's schema as a model is shown it. It compiles
// nothing, so that a catalogue of 500 actions stays cheap.
package listing

import (
	"bytes"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// refusedAtRoot are the keywords for which OpenAI or Anthropic refuse a whole request, with all its
// other tools. $ref is among them because it leaves the root with no properties.
var refusedAtRoot = []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const"}

// Schema spells out what Tapgate assumes: that arguments are an object, and that unlisted ones are
// refused. The result always has properties, and none of the keywords that providers refuse
// at the root. What those said is merged into the properties, or told in the description.
func Schema(input jsonval.Value) jsonval.Value {
	members := []jsonval.Member{{Name: "type", Value: jsonval.Value(`"object"`)}}
	var removed []jsonval.Member
	lists, saysMore := false, false
	for name, value := range jsonval.Members(input) {
		switch name {
		case "type":
			continue
		case "properties":
			lists = true
		case "additionalProperties", "unevaluatedProperties", "then", "else", "dependentSchemas", "dependencies":
			saysMore = true // additionalProperties would contradict these, or shut out what they list
		}
		if member := (jsonval.Member{Name: name, Value: value}); slices.Contains(refusedAtRoot, name) {
			removed = append(removed, member)
		} else {
			members = append(members, member)
		}
	}
	if removed != nil {
		return flatten(input, jsonval.Object(members...), removed, saysMore)
	}
	if !lists {
		members = append(members, jsonval.Member{Name: "properties", Value: jsonval.Value("{}")})
	} else if !saysMore {
		members = append(members, jsonval.Member{Name: "additionalProperties", Value: jsonval.Value("false")})
	}
	return jsonval.Object(members...)
}

// flatten adds to kept, which is the input less the removed keywords, what those keywords said.
func flatten(input, kept jsonval.Value, removed []jsonval.Member, saysMore bool) jsonval.Value {
	m := newMerger(input)
	required := m.merge(input, atRoot)
	listed := jsonval.With(kept, "properties", m.properties())
	if len(required) > 0 {
		listed = jsonval.With(listed, "required", jsonval.Of(required))
	}
	if m.lists && !m.open && !saysMore {
		listed = jsonval.With(listed, "additionalProperties", jsonval.Value("false"))
	}
	if description := m.describe(); description != "" {
		listed = jsonval.With(listed, "description", jsonval.Of(description))
	}
	return keepReferences(listed, removed)
}

// keepReferences moves under $defs each removed keyword that a $ref points into. Zod writes
// such a $ref for a property that two branches share.
func keepReferences(listed jsonval.Value, removed []jsonval.Member) jsonval.Value {
	moved := func(keyword string) string { return "root_" + keyword }
	refTo := func(path string) []byte { return []byte(`"$ref":"#/` + path) }
	all := jsonval.Compact(slices.Concat([]byte("["), listed, []byte(","), jsonval.Object(removed...), []byte("]")))
	removed = slices.DeleteFunc(removed, func(keyword jsonval.Member) bool { return !bytes.Contains(all, refTo(keyword.Name)) })
	for _, keyword := range removed {
		listed = jsonval.With(listed, "$defs", jsonval.With(jsonval.Get(listed, "$defs"), moved(keyword.Name), jsonval.Object(keyword)))
	}
	for _, keyword := range removed {
		listed = bytes.ReplaceAll(jsonval.Compact(listed), refTo(keyword.Name), refTo("$defs/"+moved(keyword.Name)+"/"+keyword.Name))
	}
	return listed
}
