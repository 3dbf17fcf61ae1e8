package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
)

func (p *planner) leftOutNotes(picked []*operation) (notes []string) {
	var deprecated []string
	for _, o := range picked {
		if err := p.leftOut[o]; errors.Is(err, errDeprecated) {
			deprecated = append(deprecated, o.id)
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("left out %s: %s", o.id, manifest.Plain(err.Error(), 400)))
		}
	}
	if len(deprecated) > 0 {
		notes = append(notes, "left out as deprecated, unless --only names them: "+manifest.Plain(strings.Join(deprecated, ", "), 300))
	}
	return notes
}

// nextSteps say where the secrets will go, and what must be set before the draft can be used.
func (p *planner) nextSteps(actions []*action) (notes []string) {
	var servers []string
	undos := 0
	for _, a := range actions {
		if !slices.Contains(servers, a.server) {
			servers = append(servers, a.server)
		}
		if a.undo != nil {
			undos++
		}
	}
	notes = append(notes, fmt.Sprintf("drafted %d actions, %d of them with an undo, which go to %s", len(actions), undos, strings.Join(servers, " and ")))
	if slices.ContainsFunc(servers, func(server string) bool { return strings.HasPrefix(server, "http:") }) {
		notes = append(notes, "plain HTTP works only under tapgate dev and tapgate try")
	}
	used := usedCredentials(actions)
	for _, c := range used {
		if c.flow == nil {
			notes = append(notes, fmt.Sprintf("set the app's secret %s to %s", c.secret, c.holds))
		} else {
			notes = append(notes, draft.ClientAdvice(c.secret))
		}
	}
	if len(used) == 0 {
		notes = append(notes, "the description asks for no credential: if the API needs one, give --auth bearer, basic or header:NAME")
	}
	return notes
}

// usedCredentials lists each once, with all the scopes that the actions need of it.
func usedCredentials(actions []*action) (used []credential) {
	for _, a := range actions {
		for _, c := range a.credentials {
			i := slices.IndexFunc(used, func(other credential) bool { return other.scheme == c.scheme })
			if i < 0 {
				i, used = len(used), append(used, c)
			}
			used[i].scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(used[i].scopes, c.scopes))))
		}
	}
	return used
}
