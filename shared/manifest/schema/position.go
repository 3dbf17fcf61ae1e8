package schema

import "slices"

// A position is a place in the arguments, with the nodes that describe what stands
// there. All the elements of an array share one, so a long list is described once.
type position struct {
	*walk
	nodes   []node
	members map[string]*position
	element *position
	indexed []*position // each place of a tuple, and then the rest
}

// A walk follows the arguments down a schema, within a bounded number of steps.
type walk struct {
	meter
	// inPlace lists the further nodes that count for a value which a node describes.
	inPlace func(node) []node
}

func startWalk(root node, inPlace func(node) []node, sizeBytes int) *position {
	return (&walk{meter{checkingSteps(sizeBytes)}, inPlace}).position([]node{root})
}

func (w *walk) position(from []node) *position {
	p := &position{walk: w}
	if w.spend(len(from)) {
		p.nodes = reach(w.inPlace, from...)
		w.spend(len(p.nodes))
	}
	return p
}

// member goes down to a name. others gives a node's subschemas for a name that it does not list.
func (p *position) member(name string, others func(node) []node) *position {
	if p.members[name] == nil {
		var next []node
		for i := 0; i < len(p.nodes) && p.spend(1); i++ {
			if listed := p.nodes[i].Properties[name]; listed != nil {
				next = append(next, listed)
			} else {
				next = append(next, others(p.nodes[i])...)
			}
		}
		if p.members == nil {
			p.members = map[string]*position{}
		}
		p.members[name] = p.position(next)
	}
	return p.members[name]
}

// elements goes down into an array. others gives a node's subschemas besides its items.
func (p *position) elements(others func(node) []node) *position {
	if p.element == nil {
		var next []node
		for _, n := range p.nodes {
			next = append(next, slices.Concat(items(n), others(n))...)
		}
		p.element = p.position(next)
	}
	return p.element
}

// index goes down to one element of an array. Unlike elements, it tells a tuple's places apart.
func (p *position) index(i int) *position {
	if p.indexed == nil {
		longest := 0
		for _, n := range p.nodes {
			places, _ := tuple(n)
			longest = max(longest, len(places))
		}
		p.indexed = make([]*position, longest+1)
		p.spend(longest / 8)
	}
	if i = min(i, len(p.indexed)-1); p.indexed[i] == nil {
		var next []node
		for _, n := range p.nodes {
			if places, rest := tuple(n); i < len(places) {
				next = append(next, places[i])
			} else {
				next = append(next, rest...)
			}
		}
		p.spend(len(p.nodes))
		p.indexed[i] = p.position(next)
	}
	return p.indexed[i]
}
