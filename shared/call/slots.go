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
	if err != nil || !isEmpty(value) && !slices.ContainsFunc(jsonval.Elements(value), isEmpty) || value.Kind() == '{' && !isEmpty(value) {
		return value, err
	}
	argument, _, _ := strings.Cut(name, ".")
	if s.args[name] != nil {
		argument = name
	}
	switch action := s.request.Action; {
	case strings.HasPrefix(name, manifest.PreviewPrefix), s.request.Undo && s.args[argument] != nil,
		value != nil && slices.Contains(arguments.Outline(action).Required, argument),
		value.Kind() == '[' && action.Risk != manifest.Read: // the user approved "none", which would be sent as "any"
		return nil, fmt.Errorf("{{%s}} is empty, and without it the request would mean something else", name)
	default:
		return value, nil
	}
}

func isEmpty(value jsonval.Value) bool {
	if kind := value.Kind(); kind == '[' || kind == '{' {
		return len(bytes.TrimSpace(value[1:len(value)-1])) == 0
	}
	return jsonval.Absent(value) || string(value) == `""`
}

// fill is a lone slot's own value, nil if it is absent, and otherwise a string. lone
// finds the value of a slot that is the whole template.
func (s *Slots) fill(template string, lone func(name string) (jsonval.Value, error)) (jsonval.Value, error) {
	if name, ok := loneSlot(template); ok {
		return lone(name)
	}
	text, err := slot.Fill(template, func(name string) (string, error) {
		value, err := s.keptIfBlank(name)
		return plainText(value), err
	})
	return jsonval.Of(text), err
}

// keptIfBlank is textValue for a body or a header, where "" is a value like any other,
// unless it is the preview's: a blank If-Match guards nothing.
func (s *Slots) keptIfBlank(name string) (jsonval.Value, error) {
	if value, err := s.value(name); err != nil || value.Kind() == '"' && !strings.HasPrefix(name, manifest.PreviewPrefix) {
		return value, err
	}
	return s.textValue(name)
}

// formValue is keptIfBlank for a form, which cannot spell an empty list at any depth.
func (s *Slots) formValue(name string) (jsonval.Value, error) {
	value, err := s.keptIfBlank(name)
	if err == nil && (s.request.Undo || s.request.Action.Risk != manifest.Read) && holdsEmptyList(value) {
		return nil, fmt.Errorf("{{%s}} holds an empty list or object, which a form would leave out", name)
	}
	return value, err
}

func holdsEmptyList(value jsonval.Value) bool {
	for _, member := range jsonval.Members(value) {
		if kind := member.Kind(); (kind == '[' || kind == '{') && (isEmpty(member) || holdsEmptyList(member)) {
			return true
		}
	}
	return false
}

func loneSlot(template string) (name string, ok bool) {
	if parts := slot.Parse(template); len(parts) == 1 && parts[0].Slot {
		return parts[0].Text, true
	}
	return "", false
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
