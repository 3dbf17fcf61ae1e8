package manifest

import "github.com/tapgate-dev/tapgate/shared/jsonval"

// InputSchema is the schema for a model to follow. It spells out what Tapgate
// assumes: that arguments are an object, and that unlisted ones are refused.
// It compiles nothing, so that a catalogue of 500 actions stays cheap.
func (a *Action) InputSchema() jsonval.Value {
	members := []jsonval.Member{{Name: "type", Value: jsonval.Value(`"object"`)}}
	lists, saysMore := false, false
	for name, value := range jsonval.Members(a.Input) {
		switch name {
		case "type":
			continue
		case "properties":
			lists = true
		case "additionalProperties", "unevaluatedProperties",
			"$ref", "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies":
			saysMore = true // additionalProperties would shut out what these list
		}
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	if lists && !saysMore {
		members = append(members, jsonval.Member{Name: "additionalProperties", Value: jsonval.Value("false")})
	}
	return jsonval.Object(members...)
}
