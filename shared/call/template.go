package call

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// templateRequest builds an `http` action's request. The template is cut into
// its parts before any slot is filled, so a value cannot become structure.
func templateRequest(ctx context.Context, slots *Slots) (*http.Request, error) {
	template := slots.request.Action.HTTP
	method := strings.ToUpper(cmp.Or(template.Method, http.MethodPost))
	address, err := slots.address(template.URL)
	if err != nil {
		return nil, err
	}
	header, err := slots.Headers(template.Headers)
	if err != nil {
		return nil, err
	}
	if err := slots.checkGraphQL(template); err != nil {
		return nil, err
	}
	body, err := slots.body(method, header)
	if err != nil {
		return nil, err
	}
	if header.Get("Accept") == "" {
		header.Set("Accept", "application/json, */*;q=0.5")
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, errAddress
	}
	outgoing.Header = header
	return outgoing, nil
}

// body fills the template's body, and gives the header its type.
func (s *Slots) body(method string, header http.Header) (body []byte, err error) {
	template, contentType := s.request.Action.HTTP.Body, header.Get("Content-Type")
	isForm := strings.HasPrefix(strings.ToLower(contentType), "application/x-www-form-urlencoded")
	lone := s.value
	if isForm {
		lone = s.formValue
	}
	switch {
	case len(template) > 0:
		body, err = s.tree(template, lone)
	case method != http.MethodGet && method != http.MethodHead:
		body = s.request.Arguments()
		for name := range jsonval.Members(body) {
			if isForm && err == nil {
				_, err = lone(name)
			}
		}
	}
	switch {
	case err != nil || jsonval.Absent(body):
		return nil, err
	case contentType == "":
		header.Set("Content-Type", "application/json")
	case isForm:
		if body = appendFields(nil, "", body); len(body) > maxFormBytes {
			return nil, errLongForm
		}
	}
	return body, nil
}

// checkGraphQL guards a stored manifest that has a slot inside a GraphQL document, which
// a new one cannot have.
func (s *Slots) checkGraphQL(template *manifest.HTTP) error {
	for _, document := range template.GraphQL() {
		for _, name := range slot.Names(document) {
			if value, _ := s.value(name); strings.ContainsAny(plainText(value), "\"\\{}()[]:#@$\r\n") {
				return fmt.Errorf("{{%s}} could rewrite the GraphQL query that it stands in: the manifest must pass it in variables", name)
			}
		}
	}
	return nil
}

func (s *Slots) address(template string) (string, error) {
	template, _, _ = strings.Cut(template, "#")
	path, query, _ := strings.Cut(template, "?")
	segments := strings.Split(path, "/")
	const origin = 3 // "https:", "" and the host, which are never filled
	for i := origin; i < len(segments); i++ {
		filled, err := s.escaped(segments[i], true)
		if err != nil {
			return "", err
		}
		if dots := manifest.DotSegment(unescape(filled)); dots != "" && filled != segments[i] {
			return "", fmt.Errorf("%s cannot be %q or hold it between slashes, because it is part of a path", segments[i], dots)
		}
		segments[i] = filled
	}
	var parameters []string
	for parameter := range strings.SplitSeq(query, "&") {
		filled, err := s.parameter(parameter)
		if err != nil {
			return "", err
		}
		parameters = append(parameters, filled...)
	}
	return strings.TrimSuffix(strings.Join(segments, "/")+"?"+strings.Join(parameters, "&"), "?"), nil
}

// parameter fills name=value. A lone slot that is absent drops it, and one that
// is an array repeats it.
func (s *Slots) parameter(template string) ([]string, error) {
	if template == "" {
		return nil, nil
	}
	name, valueTemplate, _ := strings.Cut(template, "=")
	slotName, ok := loneSlot(valueTemplate)
	if !ok {
		filled, err := s.escaped(template, false)
		return []string{filled}, err
	}
	name, err := s.escaped(name, false)
	if err != nil {
		return nil, err
	}
	value, err := s.textValue(slotName)
	if err != nil || jsonval.Absent(value) {
		return nil, err
	}
	if value.Kind() != '[' {
		return []string{name + "=" + escape(plainText(value))}, nil
	}
	var repeated []string
	for _, element := range jsonval.Members(value) {
		repeated = append(repeated, name+"="+escape(plainText(element)))
	}
	return repeated, nil
}

// escaped fills a piece of a URL. An empty slot in a path is refused, because
// DELETE /items/{{id}} would become DELETE /items/.
func (s *Slots) escaped(template string, inPath bool) (string, error) {
	var out strings.Builder
	for _, part := range slot.Parse(template) {
		if !part.Slot {
			out.WriteString(escapeLiteral(part.Text))
			continue
		}
		find := s.textValue
		if inPath {
			find = s.value
		}
		value, err := find(part.Text)
		if err != nil {
			return "", err
		}
		text := plainText(value)
		if inPath && (isEmpty(value) || len(manifest.PathSegments(text)) == 0) {
			return "", fmt.Errorf("{{%s}} cannot be missing or empty, because it is part of a path", part.Text)
		}
		out.WriteString(escape(text))
	}
	return out.String(), nil
}

// escape encodes all but unreserved characters.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// escapeLiteral encodes what may not stand in a URL. Given one such character,
// net/url would encode the path afresh, turning a slot's %2F into a slash.
func escapeLiteral(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b >= 0x7f || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// tree fills every string of a JSON body, and drops the lone slots that are absent.
func (s *Slots) tree(template jsonval.Value, lone func(name string) (jsonval.Value, error)) (jsonval.Value, error) {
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

// maxFormBytes bounds a form, in which a long name is repeated for each value below it.
const maxFormBytes = 2 << 20

var errLongForm = errors.New("the body would be over 2 MB as a form")

// appendFields flattens a body as form APIs expect it: items[0][price]=5. It
// stops once the form is too long.
func appendFields(form []byte, name string, value jsonval.Value) []byte {
	if kind := value.Kind(); kind != '{' && kind != '[' {
		if len(form) > 0 {
			form = append(form, '&')
		}
		return append(form, escape(name)+"="+escape(plainText(value))...)
	}
	for key, member := range jsonval.Members(value) {
		if name != "" {
			key = name + "[" + key + "]"
		}
		if form = appendFields(form, key, member); len(form) > maxFormBytes {
			break
		}
	}
	return form
}
