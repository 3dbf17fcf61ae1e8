package call

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// body fills the template's body, in the encoding that the header names. It gives the
// header a type if it has none.
func (s *Slots) body(method string, header http.Header) (io.Reader, error) {
	template, contentType := s.request.Action.HTTP.Body, header.Get("Content-Type")
	if template.Kind() == 'n' || len(template) == 0 && (method == http.MethodGet || method == http.MethodHead) {
		return bytes.NewReader(nil), nil
	}
	switch manifest.EncodingOf(contentType, template) {
	case manifest.Multipart:
		return s.multipart(template, header)
	case manifest.Form:
		return s.form(template)
	case manifest.Text:
		text, err := s.fill(jsonval.String(template), s.keptIfBlank)
		return strings.NewReader(plainText(text)), err
	default:
		body, err := s.filledBody(template, s.value)
		if body != nil && contentType == "" {
			header.Set("Content-Type", "application/json")
		}
		return bytes.NewReader(body), err
	}
}

// filledBody is the filled template or, with none, the arguments. It is nil if that is null.
func (s *Slots) filledBody(template jsonval.Value, lone lookUp) (jsonval.Value, error) {
	if len(template) == 0 {
		return s.request.Arguments(), nil
	}
	body, err := s.tree(template, lone)
	if jsonval.Absent(body) {
		return nil, err
	}
	return body, err
}

// tree fills every string of a JSON body, and drops the lone slots that are absent.
func (s *Slots) tree(template jsonval.Value, lone lookUp) (jsonval.Value, error) {
	kind := template.Kind()
	if kind == '"' {
		return s.fill(jsonval.String(template), lone)
	}
	if kind != '{' && kind != '[' {
		return template, nil
	}
	var members []jsonval.Member
	for name, member := range jsonval.Members(template) {
		value, err := s.tree(member, lone)
		if err != nil {
			return nil, err
		}
		if len(value) > 0 {
			members = append(members, jsonval.Member{Name: name, Value: value})
		}
	}
	if kind == '{' {
		return jsonval.Object(members...), nil
	}
	elements := make([]jsonval.Value, len(members))
	for i, member := range members {
		elements[i] = member.Value
	}
	return jsonval.Of(elements), nil
}
