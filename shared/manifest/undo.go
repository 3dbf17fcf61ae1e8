package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// Undo names an action's inverse, and where each of its arguments comes from.
type Undo struct {
	Action string `json:"action"`
	// Args holds a JSON Pointer for each, or a constant as {"value": …}.
	Args map[string]jsonval.Value `json:"args"`
}

// Where an inverse's argument comes from.
const (
	FromArgs   = "args"
	FromResult = "result"
	FromBefore = "before"
	FromValue  = "value"
)

// Source says where one of the inverse's arguments comes from, and for a pointer the
// path within that. from is "" if it is neither a constant nor such a pointer.
func (u *Undo) Source(argument string) (from string, path []string) {
	written := u.Args[argument]
	if jsonval.Get(written, FromValue) != nil && len(jsonval.Elements(written)) == 1 {
		return FromValue, nil
	}
	pointer := jsontext.Pointer(jsonval.String(written))
	path = slices.Collect(pointer.Tokens())
	if !pointer.IsValid() || len(path) == 0 || !slices.Contains([]string{FromArgs, FromResult, FromBefore}, path[0]) {
		return "", nil
	}
	return path[0], path[1:]
}

// From lists, in order, the inverse's arguments that have that source.
func (u *Undo) From(source string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(u.Args)), func(argument string) bool {
		from, _ := u.Source(argument)
		return from != source
	})
}

// OldValues returns what a result of the action's before holds for each argument that
// points into it, as an object. It leaves out any that is not there.
func (u *Undo) OldValues(read jsonval.Value) jsonval.Value {
	var members []jsonval.Member
	for _, argument := range u.From(FromBefore) {
		_, path := u.Source(argument)
		if value := Find(read, path); value != nil {
			members = append(members, jsonval.Member{Name: argument, Value: value})
		}
	}
	return jsonval.Object(members...)
}

// Sources are the values that an inverse's arguments are taken from.
type Sources struct {
	Args, Result jsonval.Value
	Restore      jsonval.Value // those of the OldValues that the inverse is to be given
}

// Known returns those of the inverse's arguments that the sources hold, and the names of
// the others. An old value that is not to be restored is in neither.
func (u *Undo) Known(in Sources) (known []jsonval.Member, missing []string) {
	for _, argument := range slices.Sorted(maps.Keys(u.Args)) {
		var value jsonval.Value
		switch from, path := u.Source(argument); from {
		case FromArgs:
			value = Find(in.Args, path)
		case FromResult:
			value = Find(in.Result, path)
		case FromValue:
			value = jsonval.Get(u.Args[argument], FromValue)
		case FromBefore:
			if value = jsonval.Get(in.Restore, argument); value == nil {
				continue
			}
		}
		if len(value) == 0 {
			missing = append(missing, argument)
		} else {
			known = append(known, jsonval.Member{Name: argument, Value: value})
		}
	}
	return known, missing
}

// Fill works out the inverse's arguments.
func (u *Undo) Fill(in Sources) (jsonval.Value, error) {
	known, missing := u.Known(in)
	if len(missing) > 0 {
		return nil, fmt.Errorf("there is nothing at %s", jsonval.Text(u.Args[missing[0]]))
	}
	// One null may be the value to restore. With nothing but nulls, a filter would match everything.
	if len(u.From(FromResult)) > 0 && !slices.ContainsFunc(known, func(m jsonval.Member) bool { return !jsonval.Absent(m.Value) }) {
		return nil, fmt.Errorf("there is only null at %s", jsonval.Text(u.Args[known[0].Name]))
	}
	return jsonval.Object(known...), nil
}

// ToRestore picks the old values that the inverse must be given, and reports whether that
// takes the whole write back. An edit that is its own inverse, and leaves alone what it is
// not given, restores only what the write was given, and what it cleared for want of being given.
func (a *Action) ToRestore(args, old jsonval.Value, cleared ...string) (restore jsonval.Value, whole bool) {
	own, replaces := a.Undo.Action == a.ID, a.HTTP != nil && a.HTTP.Method == "PUT"
	given, found := maps.Collect(jsonval.Members(args)), maps.Collect(jsonval.Members(old))
	whole = true
	for argument := range given {
		whole = whole && (!own || a.Undo.Args[argument] != nil)
	}
	var members []jsonval.Member
	for _, argument := range a.Undo.From(FromBefore) {
		switch {
		case own && !replaces && given[argument] == nil && !slices.Contains(cleared, argument):
		case found[argument] == nil, !replaces && addsKeys(given[argument], found[argument]):
			whole = false
		default:
			members = append(members, jsonval.Member{Name: argument, Value: found[argument]})
		}
	}
	return jsonval.Object(members...), whole
}

// addsKeys reports whether a new object has a key that the old one lacks. Many APIs merge
// objects, and sending the old one back would leave that key in place.
func addsKeys(value, old jsonval.Value) bool {
	if value.Kind() != '{' || old.Kind() != '{' {
		return false
	}
	had := maps.Collect(jsonval.Members(old))
	for name, member := range jsonval.Members(value) {
		if had[name] == nil || addsKeys(member, had[name]) {
			return true
		}
	}
	return false
}

// Only returns the undo with just those arguments that the object has.
func (u *Undo) Only(object jsonval.Value) Undo {
	only := Undo{Action: u.Action, Args: map[string]jsonval.Value{}}
	for argument := range jsonval.Members(object) {
		only.Args[argument] = u.Args[argument]
	}
	return only
}

// AlwaysOffersInverse reports whether the action's inverse counts as offered, whatever the agent says.
func (a *App) AlwaysOffersInverse(action *Action) bool {
	return action.Undo.Action == action.ID || a.Action(action.Undo.Action).Hidden
}
