package arguments

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// ForeseeInverse returns those of the inverse's arguments that are known before the action runs.
// ok is false if one is missing or the inverse's schema will refuse them, whatever the result.
func ForeseeInverse(u *manifest.Undo, inverse *manifest.Action, args jsonval.Value) (known jsonval.Value, ok bool) {
	var members []jsonval.Member
	for argument := range u.Args {
		switch from, path := u.Source(argument); {
		case from == manifest.FromArgs && jsonval.Get(args, path...) != nil:
			members = append(members, jsonval.Member{Name: argument, Value: jsonval.Get(args, path...)})
		case from != manifest.FromResult:
			return nil, false
		}
	}
	known, allKnown := jsonval.Object(members...), len(members) == len(u.Args)
	for _, fault := range CheckSchema(inverse, known) {
		at := slices.Collect(jsontext.Pointer(fault.Pointer).Tokens())
		if allKnown || len(at) > 0 && jsonval.Get(known, at[0]) != nil { // the result may mend any other
			return nil, false
		}
	}
	return known, true
}
