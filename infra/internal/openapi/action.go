package openapi

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// An action is an operation as the draft has it.
type action struct {
	*operation
	id          string // the operation's, unless it is a copy
	server      string
	args        []*argument
	mediaType   string
	credentials []credential
	hidden      bool
	undo        *undo
}

func (a *action) risk() manifest.Risk {
	switch {
	case a.reads():
		return manifest.Read
	case a.method == http.MethodDelete:
		return manifest.Destructive
	default:
		return manifest.Write
	}
}

// argsIn lists the arguments that go in one place.
func (a *action) argsIn(place string) []*argument {
	return slices.DeleteFunc(slices.Clone(a.args), func(arg *argument) bool { return arg.in != place })
}

func (a *action) account() string {
	for _, c := range a.credentials {
		if c.flow != nil {
			return c.account()
		}
	}
	return ""
}

func (arg *argument) slot() string {
	if arg.csv {
		return "{{" + arg.name + "|csv}}"
	}
	return "{{" + arg.name + "}}"
}

// checkPath refuses one that could run into the host's name, or whose braces could make a slot.
func checkPath(path string) error {
	if !strings.HasPrefix(path, "/") || strings.ContainsAny(pathParameter.ReplaceAllString(path, ""), "{}") {
		return errors.New("its path must start with /, and have braces only around a parameter")
	}
	return nil
}

// url is the request's template.
func (a *action) url() string {
	path, _, _ := strings.Cut(a.path, "#") // a way to describe two operations at one path
	address := a.server + pathParameter.ReplaceAllStringFunc(path, func(braced string) string {
		return a.args[slices.IndexFunc(a.args, func(arg *argument) bool { return arg.in == inPath && "{"+arg.key+"}" == braced })].slot()
	})
	for _, field := range a.fields(inQuery) {
		mark := "?"
		if strings.Contains(address, "?") {
			mark = "&"
		}
		address += mark + url.QueryEscape(field.key) + "=" + field.template
	}
	return address
}

// A field is a parameter of the query, a header, or a member of the body.
type field struct{ key, template string }

func (a *action) fields(place string) (fields []field) {
	for _, arg := range a.argsIn(place) {
		fields = append(fields, field{arg.key, arg.slot()})
	}
	for _, c := range a.credentials {
		if c.flow == nil && c.in == place {
			fields = append(fields, field{c.key, c.template()})
		}
	}
	return fields
}

// alsoTakeIntegers lets a path's text argument be given a numeric id. Both are sent alike.
func (arg *argument) alsoTakeIntegers() {
	arg.schema.keywords["type"] = jsonval.Of([]string{"string", "integer"})
}
