package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tapgate-dev/tapgate/shared/problem"
)

// A node is a compiled schema or subschema.
type node = *jsonschema.Schema

// required lists the nodes that a value must match along with n.
func required(n node) []node { return append(present(n.Ref), n.AllOf...) }

// alternatives adds those of which it must match some.
func alternatives(n node) []node { return slices.Concat(required(n), n.AnyOf, n.OneOf) }

// describing adds those that apply on a condition.
func describing(n node) []node {
	return slices.Concat(alternatives(n), present(n.Then, n.Else), byName(n.DependentSchemas), byName(n.Dependencies))
}

// inPlace lists every node that is tried on the same value as n.
func inPlace(n node) []node { return append(describing(n), present(n.If, n.Not)...) }

// items lists the nodes that describe every element of an array.
func items(n node) []node { return present(n.Items, n.Items2020) }

// tuple lists the nodes for an array's first places, if it has any, and those for the rest.
func tuple(n node) (places, rest []node) {
	if old, ok := n.Items.([]node); ok {
		return old, present(n.AdditionalItems)
	}
	return n.PrefixItems, items(n)
}

// unnamed lists the nodes for what a value holds, other than items and properties.
func unnamed(n node) []node {
	places, _ := tuple(n)
	patterned := slices.SortedFunc(maps.Values(n.PatternProperties), func(a, b node) int {
		return strings.Compare(a.Location, b.Location)
	})
	return slices.Concat(places, patterned, present(
		n.AdditionalProperties, n.UnevaluatedProperties, n.PropertyNames,
		n.AdditionalItems, n.UnevaluatedItems, n.Contains))
}

func everywhere(n node) []node {
	return slices.Concat(inPlace(n), items(n), byName(n.Properties), unnamed(n))
}

// present picks the nodes out of fields that may hold nil, a boolean or a list.
func present(fields ...any) []node {
	var nodes []node
	for _, field := range fields {
		if n, _ := field.(node); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func byName[T any](fields map[string]T) []node {
	if len(fields) == 0 {
		return nil
	}
	var nodes []node
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		nodes = append(nodes, present(fields[name])...)
	}
	return nodes
}

// reach lists the starting nodes and all that follow from them, each once.
func reach(next func(node) []node, from ...node) []node {
	var nodes []node
	seen := map[node]bool{}
	var visit func([]node)
	visit = func(some []node) {
		for _, n := range some {
			if !seen[n] {
				seen[n] = true
				nodes = append(nodes, n)
				visit(next(n))
			}
		}
	}
	visit(from)
	return nodes
}

// The limits on what is tried on a single value, with references followed.
const (
	maxExpansion = 10_000
	maxChain     = 64
)

// checkReferences refuses a schema that no value could be checked against: one
// whose references loop without descending into the value, or multiply.
func checkReferences(nodes []node) []problem.Field {
	type extent struct{ tried, chain int }
	extents := map[node]*extent{} // nil while a node is being measured
	var measure func(node) []problem.Field
	measure = func(n node) []problem.Field {
		if known, seen := extents[n]; known != nil {
			return nil
		} else if seen {
			return refuse(pointerOf(n.Location), "refers back to itself without end")
		}
		extents[n] = nil
		total := extent{tried: 1}
		for _, next := range inPlace(n) {
			if fields := measure(next); fields != nil {
				return fields
			}
			total.tried += extents[next].tried
			total.chain = max(total.chain, extents[next].chain+1)
		}
		if total.tried > maxExpansion || total.chain > maxChain {
			return refuse(pointerOf(n.Location), "is too intricate: with its references followed, it is over %d schemas, or %d deep", maxExpansion, maxChain)
		}
		extents[n] = &total
		return nil
	}
	outside := func(n node) bool { return n != nil && !strings.HasPrefix(n.Location, base+"#") }
	for _, n := range nodes {
		if outside(n.Ref) {
			return refuse(pointerOf(n.Location)+"/$ref", refersOutside)
		}
		if n.DynamicRef != nil || n.RecursiveRef != nil {
			return refuse(pointerOf(n.Location), "uses $dynamicRef or $recursiveRef: use $ref")
		}
		if fields := measure(n); fields != nil {
			return fields
		}
	}
	return nil
}
