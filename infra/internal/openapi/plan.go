package openapi

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
	"github.com/tapgate-dev/tapgate/shared/manifest/review"
)

var errDeprecated = errors.New("it is deprecated")

// Options say what to draft.
type Options struct {
	ID     string   // the app's; from the description's title, if empty
	Source *url.URL // where the description was fetched from, if it was
	Server string   // the API's address, in place of the description's
	Auth   string   // the security scheme to use, in place of the best
	Only   []string // as for draft.Only
}

// A planner works out the actions of one draft.
type planner struct {
	*Description
	Options
	chosen  *credential
	all     []*operation
	routes  map[string]*operation // by method and route
	ids     names
	actions map[*operation]*action
	leftOut map[*operation]error
	noUndo  map[*operation]bool
	// noServer is why an operation has no address. It is the whole draft's error if none has one.
	noServer error
}

// Draft returns a manifest in which `tapgate check` finds no error, and notes for the person who
// reviews it. An operation that a manifest cannot hold is left out, with the reason.
func (d *Description) Draft(options Options) (text []byte, notes []string, err error) {
	p := &planner{Description: d, Options: options, routes: map[string]*operation{}, leftOut: map[*operation]error{}, noUndo: map[*operation]bool{}}
	if options.Auth != "" {
		chosen, err := d.chosenCredential(options.Auth)
		if err != nil {
			return nil, nil, err
		}
		p.chosen = &chosen
	}
	p.all, notes = d.operations()
	for _, o := range p.all {
		if key := o.method + " " + o.route(); !o.Deprecated && p.routes[key] == nil {
			p.routes[key] = o
		}
	}
	picked, err := draft.Only(p.all, options.Only, (*operation).names)
	if err != nil {
		return nil, notes, fmt.Errorf("%w. The description has %s", err, groups(p.all))
	}
	text, more, err := p.settle(picked)
	return text, append(notes, more...), err
}

// settle drafts again for as long as the review faults an action. Each round takes out
// at least one action or one undo, so it ends.
func (p *planner) settle(picked []*operation) (text []byte, notes []string, err error) {
	for {
		actions := p.plan(picked)
		if len(actions) == 0 && p.noServer != nil {
			return nil, nil, p.noServer
		}
		if len(actions) == 0 {
			return nil, p.leftOutNotes(picked), errors.New("the description has no operation that can be imported")
		}
		if len(actions) > manifest.MaxActions {
			return nil, nil, tooLarge(picked, fmt.Sprintf("has %d actions, and the limit is %d", len(actions), manifest.MaxActions))
		}
		before := len(p.leftOut) + len(p.noUndo)
		if text = p.write(actions); len(p.leftOut)+len(p.noUndo) > before {
			continue
		}
		if len(text) > manifest.MaxBytes {
			return nil, nil, tooLarge(picked, fmt.Sprintf("has %d KB, and the limit is %d KB", len(text)>>10, manifest.MaxBytes>>10))
		}
		if err := p.review(text, actions, picked); err != nil {
			return nil, nil, err
		}
		if len(p.leftOut)+len(p.noUndo) == before {
			return text, append(p.leftOutNotes(picked), p.nextSteps(actions)...), nil
		}
	}
}

func tooLarge(picked []*operation, fault string) error {
	return fmt.Errorf("the draft %s. Narrow it with --only, which takes a tag, or a pattern such as 'list_*' or 'GET /pets*'. It has %s", fault, groups(picked))
}

// review marks each action and undo that has an error, and returns one that is the whole draft's.
func (p *planner) review(text []byte, actions []*action, picked []*operation) error {
	unset := func(string) (string, bool) { return "", false }
	for _, finding := range review.File(text, unset) {
		rest, ofAction := strings.CutPrefix(finding.Pointer, "/actions/")
		index, key, _ := strings.Cut(rest, "/")
		switch i, _ := strconv.Atoi(index); {
		case finding.Severity != review.Error:
		case draft.TooLarge(finding.Pointer, finding.Detail):
			return tooLarge(picked, finding.Detail)
		case !ofAction:
			return fmt.Errorf("the draft would be refused: %s: %s", finding.Pointer, finding.Detail)
		case actions[i].undo != nil && (strings.HasPrefix(key, "undo") || key == "before"):
			p.noUndo[actions[i].operation] = true
		default:
			p.leftOut[actions[i].operation] = fmt.Errorf("%s: %s", key, finding.Detail)
		}
	}
	return nil
}

// plan lists the picked operations, and then, hidden, those that only their undos need.
func (p *planner) plan(picked []*operation) (actions []*action) {
	p.actions, p.ids = map[*operation]*action{}, names{}
	for _, o := range p.all {
		p.ids.claim(o.id)
	}
	for _, o := range picked {
		if o.Deprecated && !slices.Contains(p.Only, o.id) && !slices.Contains(p.Only, o.OperationID) {
			p.leftOut[o] = errDeprecated
		} else if a := p.action(o); a != nil {
			a.hidden, actions = false, append(actions, a)
		}
	}
	for _, a := range actions {
		if !p.noUndo[a.operation] {
			a.undo = p.guessUndo(a)
		}
		if a.undo == nil {
			continue
		}
		for _, needed := range []*action{a.undo.inverse, a.undo.before} {
			if needed != nil && !slices.Contains(actions, needed) {
				actions = append(actions, needed)
			}
		}
	}
	return actions
}

// at returns the action for a method at a route, or nil.
func (p *planner) at(method, route string) *action {
	if o := p.routes[method+" "+route]; o != nil {
		return p.action(o)
	}
	return nil
}

// action returns nil for an operation that is left out.
func (p *planner) action(o *operation) *action {
	if p.actions[o] != nil || p.leftOut[o] != nil {
		return p.actions[o]
	}
	a := &action{operation: o, id: o.id, hidden: true}
	var err error
	if a.server, err = p.server(o, p.Options); err != nil {
		p.noServer, p.leftOut[o] = err, err
		return nil
	}
	if err = checkPath(o.path); err == nil {
		a.args, a.mediaType, err = p.arguments(o)
	}
	if err == nil {
		a.credentials, err = p.credentials(o, p.chosen)
	}
	if err != nil {
		p.leftOut[o] = err
		return nil
	}
	p.actions[o] = a
	return a
}
