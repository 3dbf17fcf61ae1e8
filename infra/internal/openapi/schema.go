package openapi

import (
	"slices"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// A schema is one level of one, with its $ref followed and its allOf merged. What it holds
// is still as written, so a recursive one costs nothing until it is looked into.
type schema struct {
	keywords   map[string]jsonval.Value
	properties []jsonval.Member
	required   []string
	ref        string // the $ref that it was reached by
	err        error  // why part of it is missing
}

// resolve never returns nil. What is not a schema allows anything.
func (d *Description) resolve(written jsonval.Value) *schema {
	s := &schema{keywords: map[string]jsonval.Value{}}
	own := &schema{keywords: map[string]jsonval.Value{}}
	for _, keyword := range membersOf(written) {
		switch value := keyword.Value; keyword.Name {
		case "$ref":
			s.merge(d.follow(jsonval.String(value)))
			s.ref = jsonval.String(value)
		case "allOf":
			for _, part := range jsonval.Elements(value) {
				s.merge(d.resolve(part))
			}
		case "properties":
			own.properties = membersOf(value)
		case "required":
			own.required = stringsOf(value)
		case "oneOf": // with their depths cut off, two branches may both match
			own.keywords["anyOf"] = value
		case "x-nullable":
			own.keywords["nullable"] = value
		default:
			own.keywords[keyword.Name] = value
		}
	}
	s.merge(own)
	return s
}

func (d *Description) follow(ref string) *schema {
	if d.schemas[ref] == nil {
		d.schemas[ref] = &schema{} // what a schema that includes itself finds
		if target := d.find(ref); target == nil {
			d.schemas[ref].err = unfollowedRef(ref)
		} else {
			d.schemas[ref] = d.resolve(target)
		}
	}
	return d.schemas[ref]
}

// merge lets the later of two keywords win. That can only allow more than both together
// would, and the API checks its arguments again.
func (s *schema) merge(other *schema) {
	for name, value := range other.keywords {
		s.keywords[name] = value
	}
	places := make(map[string]int, len(s.properties))
	for i, property := range s.properties {
		places[property.Name] = i
	}
	for _, property := range other.properties {
		if i, has := places[property.Name]; !has {
			s.properties = append(s.properties, property)
		} else if jsonval.Get(property.Value, "type") != nil || jsonval.Get(property.Value, "$ref") != nil {
			s.properties[i] = property
		}
	}
	s.required = append(s.required, other.required...)
	slices.Sort(s.required)
	s.required = slices.Compact(s.required)
	if s.err == nil {
		s.err = other.err
	}
}

func (s *schema) text(keyword string) string { return jsonval.String(s.keywords[keyword]) }

func (s *schema) flag(keyword string) bool { return string(s.keywords[keyword]) == "true" }

// property returns nil if there is none of that name.
func (s *schema) property(name string) jsonval.Value {
	for _, property := range s.properties {
		if property.Name == name {
			return property.Value
		}
	}
	return nil
}

// branches returns the schemas of an anyOf or a oneOf.
func (d *Description) branches(s *schema) (branches []*schema) {
	for _, branch := range jsonval.Elements(s.keywords["anyOf"]) {
		branches = append(branches, d.resolve(branch))
	}
	return branches
}

// is reports whether the schema, or one of its branches, allows a type by name.
func (d *Description) is(s *schema, name string) bool {
	return slices.ContainsFunc(append(d.branches(s), s), func(s *schema) bool { return s.is(name) })
}

func (s *schema) is(name string) bool {
	if types := s.keywords["type"]; types != nil {
		return jsonval.String(types) == name || slices.Contains(stringsOf(types), name)
	}
	return name == "object" && len(s.properties) > 0 || name == "array" && s.keywords["items"] != nil
}

// asObject returns the properties that a value may have, whichever branch it takes. One is
// required only if every branch that is an object requires it.
func (d *Description) asObject(s *schema) *schema {
	object := &schema{keywords: map[string]jsonval.Value{}}
	object.merge(s)
	branches := slices.DeleteFunc(d.branches(s), func(branch *schema) bool { return !branch.is("object") && branch.err == nil })
	choices := map[string][]jsonval.Value{}
	for _, branch := range branches {
		object.merge(&schema{err: branch.err})
		for _, property := range branch.properties {
			if !slices.ContainsFunc(choices[property.Name], func(v jsonval.Value) bool { return string(v) == string(property.Value) }) {
				choices[property.Name] = append(choices[property.Name], property.Value)
			}
			if object.property(property.Name) == nil {
				object.properties = append(object.properties, property)
			}
		}
		for _, name := range branch.required {
			if !slices.ContainsFunc(branches, func(other *schema) bool { return !slices.Contains(other.required, name) }) {
				object.required = append(object.required, name)
			}
		}
	}
	for i, property := range object.properties {
		if len(choices[property.Name]) > 1 && s.property(property.Name) == nil {
			object.properties[i].Value = jsonval.Of(map[string]any{"anyOf": choices[property.Name]})
		}
	}
	return object
}

func stringsOf(list jsonval.Value) (texts []string) {
	for _, element := range jsonval.Elements(list) {
		if element.Kind() == '"' {
			texts = append(texts, jsonval.String(element))
		}
	}
	return texts
}
