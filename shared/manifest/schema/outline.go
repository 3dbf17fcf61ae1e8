package schema

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/locate"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

const fileFormat = "file"

// Outline is what a schema says of the arguments themselves, whether directly
// or through $ref, allOf and the like.
type Outline struct {
	// Names are the listed properties, in the order written.
	Names []string
	// Required are the arguments that every call has.
	Required []string
	// Closed means that the schema lists properties and lets in no others.
	Closed bool
	// TakesFiles means that some property is a File.
	TakesFiles bool

	properties map[string]*Property
	patterns   []*pattern
}

// Property is a listed argument.
type Property struct {
	Title string
	Types []string // none where any will do
	File  bool     // a file id, or an array of them
}

// Property returns the listed argument of that name, or nil.
func (o *Outline) Property(name string) *Property { return o.properties[name] }

// Allows reports whether a call may have an argument of that name.
func (o *Outline) Allows(name string) bool {
	return !o.Closed || o.properties[name] != nil ||
		slices.ContainsFunc(o.patterns, func(p *pattern) bool { return p.MatchString(name) })
}

// matchingSteps is what Allows may spend on all of an object's names.
func (o *Outline) matchingSteps(object map[string]any) int {
	return nameSteps(o.patterns, object)
}

func outline(root node, text jsonval.Value) (Outline, []problem.Field) {
	o := Outline{properties: map[string]*Property{}}
	for _, n := range reach(required, root) {
		if n.Types != nil && !slices.Contains(n.Types.ToStrings(), "object") {
			return o, refuse(pointerOf(n.Location)+"/type", `must be "object", because arguments are an object`)
		}
		o.Required = append(o.Required, n.Required...)
	}
	o.Closed = slices.ContainsFunc(reach(alternatives, root), func(n node) bool { return n.Properties != nil })

	written := locate.In(text)
	var nested []node
	for _, n := range reach(describing, root) {
		if letsIn(n.AdditionalProperties) || letsIn(n.UnevaluatedProperties) {
			o.Closed = false
		}
		o.patterns = append(o.patterns, namePatterns(n)...)
		nested = append(nested, unnamed(n)...)
		if len(n.Properties) == 0 {
			continue
		}
		for name := range jsonval.Members(written.At(jsontext.Pointer(pointerOf(n.Location) + "/properties"))) {
			if o.properties[name] == nil {
				o.properties[name] = &Property{}
				o.Names = append(o.Names, name)
			}
			nested = append(nested, o.properties[name].learn(n.Properties[name])...)
			o.TakesFiles = o.TakesFiles || o.properties[name].File
		}
	}
	// A file id is replaced only at the top level, so a deeper one would reach the app as a bare id.
	for _, n := range reach(everywhere, nested...) {
		if isFile(n) {
			return o, refuse(pointerOf(n.Location)+"/format", "a file must be an argument of its own, or an item of an array that is one")
		}
	}
	return o, nil
}

// learn adds a node's title, types and file format to the property. It returns the nodes
// nested inside the property, where a file is not allowed.
func (p *Property) learn(from node) (nested []node) {
	var elements []node
	for _, n := range reach(alternatives, from) {
		if p.Title == "" && n == from { // a shared definition's title names a type, not this argument
			p.Title = n.Title
		}
		if n.Types != nil {
			p.Types = append(p.Types, n.Types.ToStrings()...)
		}
	}
	slices.Sort(p.Types)
	p.Types = slices.Compact(p.Types)
	for _, n := range reach(describing, from) {
		p.File = p.File || isFile(n)
		elements = append(elements, items(n)...)
		nested = append(append(nested, byName(n.Properties)...), unnamed(n)...)
	}
	for _, n := range reach(describing, elements...) {
		p.File = p.File || isFile(n)
		nested = append(append(append(nested, byName(n.Properties)...), unnamed(n)...), items(n)...)
	}
	return nested
}

func isFile(n node) bool { return n.Format != nil && n.Format.Name == fileFormat }

// letsIn reports whether additionalProperties, or its like, is there and is not false.
func letsIn(keyword any) bool {
	if n, _ := keyword.(node); n != nil {
		return n.Bool == nil || *n.Bool
	}
	return keyword == true
}
