package call

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// maxFormBytes bounds a form, in which a long name is repeated for each value below it.
const maxFormBytes = 2 << 20

var errLongForm = errors.New("the request would be over 2 MB as a form")

// form flattens values as form APIs expect them, in a body or a query: items[0][price]=5.
type form struct {
	encoded   []byte
	skipsNull bool // otherwise null is sent as ""
}

// add takes a name that is already escaped. It stops once the form is too long.
func (f *form) add(name string, value jsonval.Value) {
	if len(f.encoded) > maxFormBytes || f.skipsNull && jsonval.Absent(value) {
		return
	}
	if !isStructure(value) {
		if len(f.encoded) > 0 {
			f.encoded = append(f.encoded, '&')
		}
		f.encoded = append(f.encoded, name+"="+escape(plainText(value))...)
		return
	}
	for key, member := range jsonval.Members(value) {
		if name != "" {
			key = "[" + key + "]"
		}
		if f.add(name+escape(key), member); len(f.encoded) > maxFormBytes {
			return
		}
	}
}

func (f *form) err() error {
	if len(f.encoded) > maxFormBytes {
		return errLongForm
	}
	return nil
}

// form is a body of the type application/x-www-form-urlencoded.
func (s *Slots) form(template jsonval.Value) (io.Reader, error) {
	body, err := s.filledBody(template, s.formValue)
	if err != nil {
		return nil, err
	}
	if len(template) == 0 {
		for name := range jsonval.Members(body) {
			if _, err := s.formValue(name); err != nil {
				return nil, err
			}
		}
	}
	if body.Kind() != '{' && !jsonval.Absent(body) {
		return nil, errors.New("a form's body must be an object")
	}
	var fields form
	if body != nil {
		fields.add("", body)
	}
	return bytes.NewReader(fields.encoded), fields.err()
}

// formValue is keptIfBlank for a value that a form flattens.
func (s *Slots) formValue(name string) (jsonval.Value, error) {
	value, err := s.keptIfBlank(name)
	if err != nil {
		return nil, err
	}
	return value, s.checkFlattening(name, value)
}

// queryValue is textValue for a value that a query flattens, so it looks at every depth.
func (s *Slots) queryValue(name string) (jsonval.Value, error) {
	value, err := s.textValue(name)
	if err != nil {
		return nil, err
	}
	if holdsAtAnyDepth(value, func(_ string, member jsonval.Value) bool { return isEmpty(member) }) && s.isNeeded(name, value) {
		return nil, fmt.Errorf("{{%s}} holds an empty value, and without it the request would mean something else", name)
	}
	return value, s.checkFlattening(name, value)
}

// checkFlattening refuses a value that would be read back as another. A form cannot spell
// an empty list, and servers decode a key before they look for its brackets.
func (s *Slots) checkFlattening(name string, value jsonval.Value) error {
	isEmptyList := func(_ string, member jsonval.Value) bool { return isStructure(member) && isEmpty(member) }
	if s.request.writes() && holdsAtAnyDepth(value, isEmptyList) {
		return fmt.Errorf("{{%s}} holds an empty list or object, which a form or a query would leave out", name)
	}
	if holdsAtAnyDepth(value, func(key string, _ jsonval.Value) bool { return breaksFieldName(key) }) {
		return fmt.Errorf("{{%s}} has a key that is blank or holds a square bracket, which the app would read as another key", name)
	}
	return nil
}

func breaksFieldName(key string) bool {
	return strings.TrimSpace(key) == "" || strings.ContainsAny(key, "[]")
}

func holdsAtAnyDepth(value jsonval.Value, matches func(key string, member jsonval.Value) bool) bool {
	for key, member := range jsonval.Members(value) {
		if matches(key, member) || holdsAtAnyDepth(member, matches) {
			return true
		}
	}
	return false
}

func isStructure(value jsonval.Value) bool { return value.Kind() == '{' || value.Kind() == '[' }

func holdsStructure(list jsonval.Value) bool {
	return slices.ContainsFunc(jsonval.Elements(list), isStructure)
}
