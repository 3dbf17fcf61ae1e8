package listing

import (
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/locate"
)

// A merger gathers the properties of every subschema that describes the arguments as a whole.
type merger struct {
	index     *locate.Index
	roomBytes int                    // of subschemas that it may still read
	followed  map[reference][]string // what each requires

	names       []string // in the order found
	definitions map[string]*definitions
	description string
	rules       []jsonval.Value // what always applies, and the merged properties cannot say
	lists       bool            // some subschema has properties, so Tapgate refuses other arguments
	open        bool            // unless this is set: some subschema may let them in
}

type reference struct {
	target  string
	applies scope
}

// definitions are one property's distinct schemas.
type definitions struct {
	always    jsonval.Value
	sometimes []jsonval.Value
	seen      map[string]bool
}

// A scope says when a subschema applies.
type scope int

const (
	atRoot    scope = iota
	always          // through $ref and allOf
	sometimes       // in a branch, or on a condition
)

// maxReadings bounds how many times over a schema is read, however its references overlap.
const maxReadings = 16

func newMerger(input jsonval.Value) *merger {
	return &merger{
		index: locate.In(input), roomBytes: maxReadings * len(input),
		followed: map[reference][]string{}, definitions: map[string]*definitions{},
	}
}

// merge takes in a subschema, and returns the names that it requires.
func (m *merger) merge(schema jsonval.Value, applies scope) (required []string) {
	if m.roomBytes -= len(schema); m.roomBytes < 0 {
		m.open = true
		return nil
	}
	m.addProperties(jsonval.Get(schema, "properties"), applies) // first, so that the outermost definition is the one listed
	if applies != sometimes && m.description == "" {
		m.description = jsonval.String(jsonval.Get(schema, "description"))
	}
	var rule []jsonval.Member
	for keyword, value := range jsonval.Members(schema) {
		names, merged := m.mergeKeyword(keyword, value, applies)
		required = append(required, names...)
		if !merged && (applies == always || applies == atRoot && slices.Contains(refusedAtRoot, keyword)) {
			rule = append(rule, jsonval.Member{Name: keyword, Value: value})
		}
	}
	if rule != nil {
		m.rules = append(m.rules, jsonval.Object(rule...))
	}
	return distinct(required)
}

// mergeKeyword reports as merged a keyword of which there is nothing more to tell a model.
func (m *merger) mergeKeyword(keyword string, value jsonval.Value, applies scope) (required []string, merged bool) {
	switch keyword {
	case "type", "properties", "title", "description", "$schema", "$id", "$anchor", "$comment", "$defs", "definitions":
		return nil, true
	case "required":
		for _, name := range jsonval.Members(value) {
			required = append(required, jsonval.String(name))
		}
		return required, true
	case "$ref":
		return m.follow(value, max(applies, always))
	case "allOf":
		for _, part := range jsonval.Members(value) {
			required = append(required, m.merge(part, max(applies, always))...)
		}
		return required, true
	case "anyOf", "oneOf":
		return m.mergeBranches(value), false
	case "then", "else":
		m.merge(value, sometimes)
		m.open = true
	case "dependentSchemas", "dependencies":
		for _, dependent := range jsonval.Members(value) {
			m.merge(dependent, sometimes)
		}
		m.open = true
	case "additionalProperties", "unevaluatedProperties":
		closes := value.Kind() == 'f'
		m.open = m.open || !closes
		return nil, closes
	case "patternProperties":
		m.open = m.open || applies != atRoot // the root's own stay beside additionalProperties
	}
	return nil, false
}

func (m *merger) follow(ref jsonval.Value, applies scope) (required []string, found bool) {
	target := m.index.Follow(ref)
	if target == nil {
		m.open = true
		return nil, false
	}
	key := reference{string(ref), applies}
	if _, known := m.followed[key]; !known {
		m.followed[key] = nil // ends a loop
		m.followed[key] = m.merge(target, applies)
	}
	if m.roomBytes -= len(m.followed[key]); m.roomBytes < 0 {
		m.open = true
		return nil, false
	}
	return m.followed[key], true
}

// mergeBranches returns the names that every branch requires.
func (m *merger) mergeBranches(list jsonval.Value) []string {
	var names []string
	branches, counts := jsonval.Elements(list), map[string]int{}
	for _, branch := range branches {
		names = m.merge(branch, sometimes)
		for _, name := range names {
			counts[name]++
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return counts[name] < len(branches) })
}

func (m *merger) addProperties(properties jsonval.Value, applies scope) {
	m.lists = m.lists || properties != nil
	var further []jsonval.Member
	for name, schema := range jsonval.Members(properties) {
		d := m.definitions[name]
		if d == nil {
			d = &definitions{seen: map[string]bool{}}
			m.definitions[name], m.names = d, append(m.names, name)
		}
		switch {
		case applies == sometimes:
			if !d.seen[string(schema)] {
				d.seen[string(schema)], d.sometimes = true, append(d.sometimes, schema)
			}
		case d.always == nil:
			d.always = schema
		case !slices.Equal(d.always, schema):
			further = append(further, jsonval.Member{Name: name, Value: schema})
		}
	}
	if further != nil {
		m.rules = append(m.rules, jsonval.Object(jsonval.Member{Name: "properties", Value: jsonval.Object(further...)}))
	}
}

func (m *merger) properties() jsonval.Value {
	members := make([]jsonval.Member, len(m.names))
	for i, name := range m.names {
		d := m.definitions[name]
		members[i] = jsonval.Member{Name: name, Value: d.always}
		if d.always == nil {
			members[i].Value = combine("anyOf", d.sometimes)
		}
	}
	return jsonval.Object(members...)
}

// describe returns the schema's description, followed by the rules.
func (m *merger) describe() string {
	if m.rules == nil {
		return m.description
	}
	return strings.TrimSpace(m.description + "\n\nThe arguments must also match this JSON Schema: " + string(jsonval.Compact(combine("allOf", m.rules))))
}

func combine(keyword string, schemas []jsonval.Value) jsonval.Value {
	if len(schemas) == 1 {
		return schemas[0]
	}
	return jsonval.Object(jsonval.Member{Name: keyword, Value: jsonval.Of(schemas)})
}

func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
