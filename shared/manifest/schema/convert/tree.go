package convert

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/locate"
)

// maxDepth bounds the work. A schema that is deeper does not compile anyway.
const maxDepth = 64

// A tree is a schema taken apart, so that its keywords can be changed and moved.
type tree struct {
	root    *node
	nodes   []*node            // each parent before its children
	targets map[*keyword]*node // of each local $ref
}

// A node is a schema or a subschema.
type node struct {
	name     string           // its key or index, if its keyword holds several
	at       jsontext.Pointer // where it was written
	movedTo  jsontext.Pointer // where it is in the converted schema
	verbatim jsonval.Value    // in place of keywords, if it is not an object
	keywords []*keyword

	users []*node // its parent, and the nodes that refer to it
	loose bool    // it accepts more than it did as written
}

// A keyword holds either a plain value or subschemas.
type keyword struct {
	name       string
	shape      shape
	value      jsonval.Value
	subschemas []*node
}

type shape int

const (
	plainValue shape = iota
	oneSchema
	schemaList
	schemasByName
)

// shapeOf says where the subschemas are. Nothing else is looked into, which is what
// tells a keyword from a property, a default or an example with the same name.
func shapeOf(name string, value jsonval.Value) shape {
	kind, empty := value.Kind(), isEmptyList(value)
	switch name {
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
		if kind == '{' || empty {
			return schemasByName
		}
	case "allOf", "anyOf", "oneOf", "prefixItems":
		if kind == '[' {
			return schemaList
		}
	case "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "not", "if", "then", "else", "contentSchema":
		if kind == '{' || empty {
			return oneSchema
		}
		if kind == '[' && name == "items" {
			return schemaList
		}
	}
	return plainValue
}

// isEmptyList finds what PHP and Lua write for an empty object.
func isEmptyList(value jsonval.Value) bool {
	return value.Kind() == '[' && bytes.HasPrefix(bytes.TrimSpace(bytes.TrimSpace(value)[1:]), []byte("]"))
}

func readTree(written jsonval.Value) *tree {
	t := &tree{targets: map[*keyword]*node{}}
	t.root = t.read(written, "", 0)
	byPointer := make(map[jsontext.Pointer]*node, len(t.nodes))
	for _, n := range t.nodes {
		byPointer[n.at] = n
	}
	for _, n := range t.nodes {
		if pointer, ok := locate.Pointer(n.value("$ref")); ok {
			if target := byPointer[pointer]; target != nil {
				t.targets[n.get("$ref")], target.users = target, append(target.users, n)
			}
		}
	}
	return t
}

func (t *tree) read(written jsonval.Value, at jsontext.Pointer, depth int) *node {
	n := &node{at: at}
	t.nodes = append(t.nodes, n)
	if depth > maxDepth || written.Kind() != '{' && !isEmptyList(written) {
		n.verbatim = written
		return n
	}
	for name, value := range jsonval.Members(written) {
		k := &keyword{name: name, shape: shapeOf(name, value)}
		switch k.shape {
		case plainValue:
			k.value = value
		case oneSchema:
			k.subschemas = []*node{t.read(value, at.AppendToken(name), depth+1)}
		case schemaList, schemasByName:
			for key, member := range jsonval.Members(value) {
				child := t.read(member, at.AppendToken(name).AppendToken(key), depth+1)
				child.name, k.subschemas = key, append(k.subschemas, child)
			}
		}
		for _, child := range k.subschemas {
			child.users = append(child.users, n)
		}
		n.keywords = append(n.keywords, k)
	}
	return n
}

// write puts the schema together again. A $ref follows a target that has moved.
func (t *tree) write() jsonval.Value {
	t.root.place("")
	for ref, to := range t.targets {
		if to.movedTo != "" && to.movedTo != to.at {
			ref.value = locate.Ref(to.movedTo)
		}
	}
	return t.root.write()
}

func (n *node) place(at jsontext.Pointer) {
	n.movedTo = at
	for _, k := range n.keywords {
		for i, child := range k.subschemas {
			switch below := at.AppendToken(k.name); k.shape {
			case schemaList:
				child.place(below.AppendToken(strconv.Itoa(i)))
			case schemasByName:
				child.place(below.AppendToken(child.name))
			case oneSchema, plainValue:
				child.place(below)
			}
		}
	}
}

func (n *node) write() jsonval.Value {
	if n.verbatim != nil {
		return n.verbatim
	}
	members := make([]jsonval.Member, len(n.keywords))
	for i, k := range n.keywords {
		members[i] = jsonval.Member{Name: k.name, Value: k.write()}
	}
	return jsonval.Object(members...)
}

func (k *keyword) write() jsonval.Value {
	switch k.shape {
	case oneSchema:
		return k.subschemas[0].write()
	case schemaList:
		elements := make([]jsonval.Value, len(k.subschemas))
		for i, child := range k.subschemas {
			elements[i] = child.write()
		}
		return jsonval.Of(elements)
	case schemasByName:
		members := make([]jsonval.Member, len(k.subschemas))
		for i, child := range k.subschemas {
			members[i] = jsonval.Member{Name: child.name, Value: child.write()}
		}
		return jsonval.Object(members...)
	case plainValue:
	}
	return k.value
}

func (n *node) get(name string) *keyword {
	if i := slices.IndexFunc(n.keywords, func(k *keyword) bool { return k.name == name }); i >= 0 {
		return n.keywords[i]
	}
	return nil
}

func (n *node) value(name string) jsonval.Value {
	if k := n.get(name); k != nil {
		return k.value
	}
	return nil
}

func (n *node) subschemas(name string) []*node {
	if k := n.get(name); k != nil {
		return k.subschemas
	}
	return nil
}

// set replaces a keyword where it stands, or else adds it at the end.
func (n *node) set(name string, value jsonval.Value) {
	if k := n.get(name); k != nil {
		*k = keyword{name: name, value: value}
	} else {
		n.keywords = append(n.keywords, &keyword{name: name, value: value})
	}
}

// remove takes keywords out, and returns those that were there.
func (n *node) remove(names ...string) (removed []*keyword) {
	n.keywords = slices.DeleteFunc(n.keywords, func(k *keyword) bool {
		if !slices.Contains(names, k.name) {
			return false
		}
		removed = append(removed, k)
		return true
	})
	return removed
}
