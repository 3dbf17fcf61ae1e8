package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// JSON Schema tells "amount" from "Amount", but many decoders do not, Go's own
// among them. Such a key would pass the schema and the card under one name, and
// reach the app's code under the other.

// FoldCase returns the same text for two names that a decoder may take for one.
func FoldCase(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, name)
}

// Misspelt returns the message for a key that differs from another only by case.
func Misspelt(key, other string) string {
	return phrase.Quote(key) + " differs from " + phrase.Quote(other) + " only by case, and an app may take one for the other"
}

// spellings are names, by their folded form.
type spellings map[string][]string

func spellingsIn(nodes []node) spellings {
	listed := spellings{}
	for _, n := range nodes {
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(n.Properties)), n.Required) {
			if folded := FoldCase(name); !slices.Contains(listed[folded], name) {
				listed[folded] = append(listed[folded], name)
			}
		}
	}
	return listed
}

// checkSpelling returns the keys, at any depth, that differ only by case from a name that
// the schema lists in that place or, with siblingsToo, from an unlisted sibling.
func (s *Schema) checkSpelling(object map[string]any, sizeBytes int, siblingsToo bool) []problem.Field {
	if !s.mayBeMisspelt(object) {
		return nil
	}
	check, top := spellingCheck{siblingsToo: siblingsToo, listed: map[*position]spellings{}}, startWalk(s.root, inPlace, sizeBytes)
	if check.visit(object, top, nil); !top.spend(0) {
		return tooMuchWork()
	}
	return report(check.faults, nil)
}

// mayBeMisspelt is a quick test that lets nearly all arguments skip the full walk. It compares
// each key with the names that the schema lists anywhere, whatever their place.
func (s *Schema) mayBeMisspelt(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, s.mayBeMisspelt)
	case map[string]any:
		for key, member := range value {
			folded := FoldCase(key)
			listed := s.spellings[folded]
			if len(listed) > 1 || len(listed) == 1 && listed[0] != key || listed == nil && folded != key || s.mayBeMisspelt(member) {
				return true
			}
		}
	}
	return false
}

type spellingCheck struct {
	siblingsToo bool
	listed      map[*position]spellings
	faults      []fault
}

func (c *spellingCheck) visit(value any, p *position, at []string) {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			c.visit(element, p.elements(unnamed), append(at, strconv.Itoa(i)))
		}
	case map[string]any:
		if c.listed[p] == nil && p.spend(0) {
			c.listed[p] = spellingsIn(p.nodes)
			p.spend(len(c.listed[p]))
		}
		siblings := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			folded := FoldCase(key)
			other, clashes := siblings[folded]
			clashes = clashes && c.siblingsToo
			if listed := c.listed[p][folded]; listed != nil {
				other, clashes = listed[0], !slices.Contains(listed, key)
			}
			if siblings[folded] = key; clashes && len(c.faults) < maxReported {
				c.faults = append(c.faults, fault{at: below(at, key), detail: Misspelt(key, other)})
			}
			c.visit(value[key], p.member(key, unnamed), append(at, key))
		}
	}
}
