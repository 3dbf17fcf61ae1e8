package call

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// Slots fills one request's templates. It remembers each secret that it gave
// out, so that Redact can take them out of whatever comes back.
type Slots struct {
	request *Request
	args    map[string]jsonval.Value
	secrets []string
	toCome  []string // see Buildable
}

// NewSlots returns the slots of a request.
func NewSlots(request *Request) *Slots {
	return &Slots{request: request, secrets: slices.Clip(request.Hidden)}
}

// value returns nil for an absent slot.
func (s *Slots) value(name string) (jsonval.Value, error) {
	if name == manifest.UserSlot {
		return jsonval.Of(s.request.User), nil
	}
	if name, ok := strings.CutPrefix(name, manifest.SecretPrefix); ok {
		secret, err := s.request.Secrets.Secret(name)
		if err != nil {
			return nil, fmt.Errorf("the app's secret %s is not set, or could not be read", name)
		}
		s.secrets = append(s.secrets, secret)
		return jsonval.Of(secret), nil
	}
	// Never from the arguments, or an agent could forge the figures that were approved.
	if strings.HasPrefix(name, manifest.PreviewPrefix) {
		return manifest.PreviewValue(s.request.Preview, name)
	}
	if s.args == nil {
		s.args = map[string]jsonval.Value{}
		for name, value := range jsonval.Members(s.request.Args) {
			s.args[name] = value
		}
	}
	if value, ok := s.args[name]; ok {
		return value, nil
	}
	path := strings.Split(name, ".")
	if slices.Contains(s.toCome, name) || slices.Contains(s.toCome, path[0]) {
		return jsonval.Of("x"), nil
	}
	return jsonval.Get(s.args[path[0]], path[1:]...), nil
}

// textValue is value for a place where an empty one leaves no mark, such as a query.
// The app would read that as no filter at all, and DELETE /contacts?id= as every
// contact. So only an optional argument of the action itself may be empty there.
func (s *Slots) textValue(name string) (jsonval.Value, error) {
	value, err := s.value(name)
	isList := value.Kind() == '['
	if err != nil || !isEmpty(value) && (!isList || !slices.ContainsFunc(jsonval.Elements(value), isEmpty)) {
		return value, err
	}
	if s.isNeeded(name, value) || isList && s.request.writes() { // the user approved "none", which would be sent as "any"
		return nil, fmt.Errorf("{{%s}} is empty, and without it the request would mean something else", name)
	}
	return value, nil
}

// isNeeded reports whether a slot is the preview's, an inverse's, or a required argument.
func (s *Slots) isNeeded(name string, value jsonval.Value) bool {
	argument, _, _ := strings.Cut(name, ".")
	if s.args[name] != nil {
		argument = name
	}
	return strings.HasPrefix(name, manifest.PreviewPrefix) || s.request.Undo && s.args[argument] != nil ||
		value != nil && slices.Contains(arguments.Outline(s.request.Action).Required, argument)
}

func isEmpty(value jsonval.Value) bool {
	if kind := value.Kind(); kind == '[' || kind == '{' {
		return len(bytes.TrimSpace(value[1:len(value)-1])) == 0
	}
	return jsonval.Absent(value) || string(value) == `""`
}

// A lookUp finds a slot's value, and refuses one that its place cannot carry.
type lookUp func(name string) (jsonval.Value, error)

// fill is a lone slot's own value, nil if it is absent, and otherwise a string. lone
// finds the value of a slot that is the whole template.
func (s *Slots) fill(template string, lone lookUp) (jsonval.Value, error) {
	if text, ok := slot.Lone(template); ok {
		return s.formatted(slot.Split(text), lone)
	}
	filled, err := slot.Fill(template, func(text string) (string, error) {
		value, err := s.formatted(slot.Split(text), s.keptIfBlank)
		return plainText(value), err
	})
	return jsonval.Of(filled), err
}

// formatted is a slot's value as a string in its format, or nil if it is absent. plain
// finds the value of a slot that has no format.
func (s *Slots) formatted(ref slot.Ref, plain lookUp) (jsonval.Value, error) {
	if ref.Format == "" {
		return plain(ref.Name)
	}
	value, err := s.textValue(ref.Name)
	switch {
	case err != nil || jsonval.Absent(value):
		return nil, err
	case ref.Format == slot.JSON:
		return jsonval.Of(string(value)), nil
	case isEmpty(value):
		return nil, nil
	}
	items, err := listItems(ref.Name, value)
	return jsonval.Of(strings.Join(items, ",")), err
}

// listItems are the items of a comma list. Escaping cannot protect a comma in an item,
// because servers decode before they split.
func listItems(name string, list jsonval.Value) (items []string, err error) {
	for _, value := range itemsOf(list) {
		item := plainText(value)
		switch {
		case isStructure(value):
			return nil, fmt.Errorf("{{%s}} is sent as a comma list, so its items cannot be lists or objects", name)
		case strings.TrimSpace(item) == "":
			return nil, fmt.Errorf("{{%s}} is sent as a comma list, so none of its items can be empty", name)
		case strings.Contains(item, ",") || strings.Contains(strings.ToUpper(item), "%2C"):
			return nil, fmt.Errorf("{{%s}} is sent as a comma list, so none of its items can hold a comma", name)
		}
		items = append(items, item)
	}
	return items, nil
}

// itemsOf returns a list's items, or else the value alone.
func itemsOf(value jsonval.Value) []jsonval.Value {
	if value.Kind() == '[' {
		return jsonval.Elements(value)
	}
	return []jsonval.Value{value}
}

// keptIfBlank is textValue for a body or a header, where "" is a value like any other,
// unless it is the preview's: a blank If-Match guards nothing.
func (s *Slots) keptIfBlank(name string) (jsonval.Value, error) {
	if value, err := s.value(name); err != nil || value.Kind() == '"' && !strings.HasPrefix(name, manifest.PreviewPrefix) {
		return value, err
	}
	return s.textValue(name)
}

func plainText(value jsonval.Value) string {
	if jsonval.Absent(value) {
		return ""
	}
	return jsonval.Text(value)
}

// Headers fills header templates, and adds the user's access token if there is one.
func (s *Slots) Headers(templates map[string]string) (http.Header, error) {
	header := make(http.Header, len(templates)+8)
	header.Set("User-Agent", "Tapgate")
	for name, template := range templates {
		value, err := s.fill(template, s.keptIfBlank)
		if err != nil {
			return nil, err
		}
		if jsonval.Absent(value) {
			continue
		}
		// Trimming forgives the line break at the end of a secret read from a file.
		text := strings.TrimSpace(plainText(value))
		if manifest.BreaksHeader(text) {
			return nil, fmt.Errorf("the header %s would hold a line break or a control character", name)
		}
		header.Set(name, text)
	}
	if token := s.request.AccessToken; token != "" {
		s.secrets = append(s.secrets, token)
		header.Set("Authorization", "Bearer "+token)
	}
	return header, nil
}
