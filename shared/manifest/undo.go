package manifest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The two things that an inverse's pointers lead into.
const (
	FromArgs   = "args"
	FromResult = "result"
)

// Source splits the pointer for one of the inverse's arguments into FromArgs or
// FromResult, and the path within that. from is "" for any other pointer.
func (u *Undo) Source(argument string) (from string, path []string) {
	pointer := jsontext.Pointer(u.Args[argument])
	path = slices.Collect(pointer.Tokens())
	if !pointer.IsValid() || len(path) == 0 || path[0] != FromArgs && path[0] != FromResult {
		return "", nil
	}
	return path[0], path[1:]
}

// FromResult lists the inverse's arguments that only the app can give.
func (u *Undo) FromResult() (arguments []string) {
	for argument := range u.Args {
		if from, _ := u.Source(argument); from == FromResult {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// Fill works out the inverse's arguments.
func (u *Undo) Fill(args, result jsonval.Value) (jsonval.Value, error) {
	sources := map[string]jsonval.Value{FromArgs: args, FromResult: result}
	members := make([]jsonval.Member, 0, len(u.Args))
	for _, argument := range slices.Sorted(maps.Keys(u.Args)) {
		from, path := u.Source(argument)
		value := jsonval.Get(sources[from], path...)
		if len(value) == 0 {
			return nil, fmt.Errorf("there is nothing at %s", u.Args[argument])
		}
		members = append(members, jsonval.Member{Name: argument, Value: value})
	}
	// One null may be the value to restore. With nothing but nulls, a filter would match everything.
	if len(u.FromResult()) > 0 && !slices.ContainsFunc(members, func(m jsonval.Member) bool { return !jsonval.Absent(m.Value) }) {
		return nil, fmt.Errorf("there is only null at %s", u.Args[members[0].Name])
	}
	return jsonval.Object(members...), nil
}
