package schema

import (
	"bytes"
	"slices"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Mend corrects two habits of models, at any depth. It drops a null for an optional property
// that forbids it, and unquotes a number, boolean, list or object that stands where no string
// can. A value that fits its schema is never changed.
//
// The result has not been checked. changed is false if there was nothing to mend, or if
// mending would take too many steps.
func (s *Schema) Mend(args jsonval.Value) (mended jsonval.Value, changed bool) {
	if len(args) > MaxArgsBytes || args.Kind() != '{' || jsonval.Check(args, MaxArgsDepth) != nil {
		return args, false
	}
	top := startWalk(s.root, required, len(args))
	m := mending{Schema: s, walk: top.walk, kinds: possibleKinds{}, branches: map[node]*position{}, takesNull: map[*position]bool{}}
	if mended = m.mend(args, top, 1); !top.spend(0) || bytes.Equal(mended, args) {
		return args, false
	}
	return mended, true
}

// Passing over a value's text costs a step for so many bytes.
const (
	scannedBytesPerStep = 32
	decodedBytesPerStep = 8
)

// mending is one call of Mend. Each position holds only the nodes that surely apply there.
// Those that may apply, such as the branches of an anyOf, are tried one at a time.
type mending struct {
	*Schema
	walk      *walk
	kinds     possibleKinds
	branches  map[node]*position
	takesNull map[*position]bool
}

func (m *mending) mend(value jsonval.Value, p *position, depth int) jsonval.Value {
	if len(p.nodes) == 0 || depth > MaxArgsDepth+1 || !m.walk.spend(len(p.nodes)) {
		return value
	}
	if value.Kind() == '"' {
		value = m.unquote(value, m.kinds.of(p.nodes...))
	}
	if kind := value.Kind(); kind != '{' && kind != '[' {
		return value
	}
	return m.mendInside(value, p, p, depth)
}

// unquote returns the JSON in a string, if the string cannot be meant and that JSON can.
func (m *mending) unquote(quoted jsonval.Value, possible kinds) jsonval.Value {
	if possible&stringKind != 0 || !m.walk.spend(len(quoted)/scannedBytesPerStep) {
		return quoted
	}
	inner := jsonval.Value(jsonval.String(quoted))
	if possible&^nullKind&kindsByToken[inner.Kind()] == 0 || jsonval.Check(inner, MaxArgsDepth) != nil {
		return quoted
	}
	return jsonval.Compact(inner)
}

// mendInside mends what an object or array holds, by the nodes at p. whole is the value's
// own position, of which p may be one branch.
func (m *mending) mendInside(value jsonval.Value, p, whole *position, depth int) jsonval.Value {
	if !m.walk.spend(len(p.nodes) + len(value)/scannedBytesPerStep) {
		return value
	}
	if value.Kind() == '{' {
		value = m.mendMembers(value, p, whole, depth)
	} else {
		value = m.mendElements(value, p, depth)
	}
	for _, n := range p.nodes {
		value = m.mendByBranch(value, n.AnyOf, whole, depth)
		value = m.mendByBranch(value, n.OneOf, whole, depth)
		for _, applies := range m.conditionsMet(value, n) {
			value = m.mendInside(value, m.branch(applies), whole, depth)
		}
	}
	return value
}

func (m *mending) mendMembers(object jsonval.Value, p, whole *position, depth int) jsonval.Value {
	var members []jsonval.Member
	changed := false
	for name, member := range jsonval.Members(object) {
		if !m.walk.spend(1) {
			return object
		}
		at := p.member(name, func(n node) []node { return m.unlisted(n, name) })
		if member.Kind() == 'n' && m.forbidsNull(p, at, name) && m.isOptional(p, whole, name) {
			changed = true
			continue
		}
		mended := m.mend(member, at, depth+1)
		members, changed = append(members, jsonval.Member{Name: name, Value: mended}), changed || !bytes.Equal(mended, member)
	}
	if !changed {
		return object
	}
	return jsonval.Object(members...)
}

func (m *mending) mendElements(array jsonval.Value, p *position, depth int) jsonval.Value {
	elements, changed := jsonval.Elements(array), false
	if !m.walk.spend(len(elements)) {
		return array
	}
	for i, element := range elements {
		elements[i] = m.mend(element, p.index(i), depth+1)
		changed = changed || !bytes.Equal(elements[i], element)
	}
	if !changed {
		return array
	}
	return jsonval.Of(elements)
}

// unlisted returns a node's subschemas for a name that is not among its properties.
func (m *mending) unlisted(n node, name string) (nodes []node) {
	for _, p := range namePatterns(n) {
		if m.walk.spend(p.steps(name)) && p.MatchString(name) {
			nodes = append(nodes, n.PatternProperties[p])
		}
	}
	if nodes == nil {
		return present(n.AdditionalProperties)
	}
	return nodes
}

// forbidsNull reports whether the object at p cannot have null for a name, whose position is at.
func (m *mending) forbidsNull(p, at *position, name string) bool {
	if _, known := m.takesNull[at]; !known {
		shutsOut := func(n node) bool {
			return n.AdditionalProperties == false && n.Properties[name] == nil && m.unlisted(n, name) == nil
		}
		m.takesNull[at] = !slices.ContainsFunc(p.nodes, shutsOut) && m.accepts(m.walk, nil, at.nodes...)
	}
	return !m.takesNull[at]
}

// isOptional reports whether a name is a property that may be left out. It may be listed by
// another branch than p, since a model is shown them all. A name that none lists is a
// mistake, or a key of a map, where null may have been meant to delete it.
func (m *mending) isOptional(p, whole *position, name string) bool {
	for _, n := range p.nodes {
		if !m.walk.spend(1+len(n.Required)/8) || slices.Contains(n.Required, name) {
			return false
		}
	}
	lists := func(n node) bool { return n.Properties[name] != nil }
	if slices.ContainsFunc(p.nodes, lists) {
		return true
	}
	all := reach(describing, whole.nodes...)
	return m.walk.spend(len(all)) && slices.ContainsFunc(all, lists)
}

// mendByBranch mends a value that fits no branch of an anyOf or a oneOf. It leaves the value
// alone if the branches disagree on what was meant.
func (m *mending) mendByBranch(value jsonval.Value, branches []node, whole *position, depth int) jsonval.Value {
	if len(branches) == 0 || !m.walk.spend(len(branches)) {
		return value
	}
	kind := kindsByToken[value.Kind()]
	branches = slices.DeleteFunc(slices.Clone(branches), func(n node) bool { return m.kinds.of(n)&kind == 0 })
	if len(branches) == 1 {
		return m.mendInside(value, m.branch(branches[0]), whole, depth)
	}
	if m.fitsAny(value, branches...) {
		return value
	}
	var agreed jsonval.Value
	for _, branch := range branches {
		mended := m.mendInside(value, m.branch(branch), whole, depth)
		switch {
		case bytes.Equal(mended, value) || !m.fitsAny(mended, branch):
		case agreed == nil:
			agreed = mended
		case !bytes.Equal(mended, agreed):
			return value
		}
	}
	if agreed == nil {
		return value
	}
	return agreed
}

// conditionsMet returns those of a node's conditional subschemas that apply to a value.
func (m *mending) conditionsMet(value jsonval.Value, n node) (nodes []node) {
	if n.If != nil && m.fitsAny(value, n.If) {
		nodes = present(n.Then)
	} else if n.If != nil {
		nodes = present(n.Else)
	}
	if len(n.DependentSchemas)+len(n.Dependencies) > 0 && value.Kind() == '{' && m.walk.spend(1+len(value)/decodedBytesPerStep) {
		for name := range jsonval.Members(value) {
			nodes = append(nodes, present(n.DependentSchemas[name], n.Dependencies[name])...)
		}
	}
	return nodes
}

func (m *mending) fitsAny(text jsonval.Value, nodes ...node) bool {
	if !m.walk.spend(1 + len(text)/decodedBytesPerStep) {
		return false
	}
	value, fields := read(text, MaxArgsDepth)
	return fields == nil && slices.ContainsFunc(nodes, func(n node) bool { return m.accepts(m.walk, value, n) })
}

func (m *mending) branch(n node) *position {
	if m.branches[n] == nil {
		m.branches[n] = m.walk.position([]node{n})
	}
	return m.branches[n]
}
