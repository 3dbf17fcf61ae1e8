package call

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// address fills a URL's path and query.
func (s *Slots) address(template string) (string, error) {
	template, _, _ = strings.Cut(template, "#")
	path, query, _ := strings.Cut(template, "?")
	segments := strings.Split(path, "/")
	const origin = 3 // "https:", "" and the host, which are never filled
	for i := origin; i < len(segments); i++ {
		filled, err := fillEscaped(segments[i], s.pathText)
		if err != nil {
			return "", err
		}
		if dots := manifest.DotSegment(unescape(filled)); dots != "" && filled != segments[i] {
			return "", dotSegmentError(segments[i], dots)
		}
		segments[i] = filled
	}
	var parameters []string
	for parameter := range strings.SplitSeq(query, "&") {
		filled, err := s.parameter(parameter)
		if err != nil {
			return "", err
		}
		if filled != "" {
			parameters = append(parameters, filled)
		}
	}
	return strings.TrimSuffix(strings.Join(segments, "/")+"?"+strings.Join(parameters, "&"), "?"), nil
}

func dotSegmentError(template, dots string) error {
	return fmt.Errorf("%s cannot be %q or hold it between slashes, because it is part of a path", template, dots)
}

// pathText is a slot's escaped value in a path, where a list is joined by commas. An empty
// one is refused, because DELETE /items/{{id}} would become DELETE /items/.
func (s *Slots) pathText(ref slot.Ref) (string, error) {
	value, err := s.value(ref.Name)
	if err != nil {
		return "", err
	}
	items := []string{plainText(value)}
	switch {
	case isEmpty(value):
		items[0] = ""
	case ref.Format == slot.JSON:
		items[0] = string(value)
	case ref.Format == slot.CSV || value.Kind() == '[':
		if items, err = listItems(ref.Name, value); err != nil {
			return "", err
		}
	}
	for i, item := range items {
		if len(manifest.PathSegments(item)) == 0 {
			return "", fmt.Errorf("{{%s}} cannot be missing or empty, because it is part of a path", ref.Name)
		}
		// The app may put each item of a list into a path of its own.
		if len(items) > 1 {
			if dots := manifest.DotSegment(unescape(item)); dots != "" {
				return "", dotSegmentError("an item of {{"+ref.Name+"}}", dots)
			}
		}
		items[i] = escape(item)
	}
	return strings.Join(items, ","), nil
}

// parameter fills name=value. A lone slot that is absent drops it, a list repeats it,
// and an object becomes name[key]=value.
func (s *Slots) parameter(template string) (string, error) {
	name, valueTemplate, _ := strings.Cut(template, "=")
	text, ok := slot.Lone(valueTemplate)
	if !ok {
		return fillEscaped(template, s.queryText)
	}
	name, err := fillEscaped(name, s.queryText)
	if err != nil {
		return "", err
	}
	ref := slot.Split(text)
	value, err := s.formatted(ref, s.queryValue)
	switch {
	case err != nil || jsonval.Absent(value):
		return "", err
	case ref.Format != "":
		return name + "=" + escapeFormatted(ref, value), nil
	}
	fields := form{skipsNull: true}
	if value.Kind() == '[' && !holdsStructure(value) {
		for _, item := range jsonval.Members(value) {
			fields.add(name, item)
		}
	} else {
		fields.add(name, value)
	}
	return string(fields.encoded), fields.err()
}

// queryText is the escaped value of a slot within a query's longer text.
func (s *Slots) queryText(ref slot.Ref) (string, error) {
	value, err := s.formatted(ref, s.textValue)
	return escapeFormatted(ref, value), err
}

// escapeFormatted leaves the commas between a list's items bare, as RFC 6570 does.
func escapeFormatted(ref slot.Ref, value jsonval.Value) string {
	escaped := escape(plainText(value))
	if ref.Format == slot.CSV {
		return strings.ReplaceAll(escaped, "%2C", ",")
	}
	return escaped
}

// fillEscaped fills a piece of a URL with what escaped gives for each slot.
func fillEscaped(template string, escaped func(slot.Ref) (string, error)) (string, error) {
	var out strings.Builder
	for _, part := range slot.Parse(template) {
		if !part.Slot {
			out.WriteString(escapeLiteral(part.Text))
			continue
		}
		text, err := escaped(slot.Split(part.Text))
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

// escape encodes all but unreserved characters.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// escapeLiteral encodes what may not stand in a URL. Given one such character,
// net/url would encode the path afresh, turning a slot's %2F into a slash.
func escapeLiteral(text string) string {
	return percentEncode(text, func(b byte) bool { return b <= ' ' || b >= 0x7f || strings.IndexByte("\"<>\\^`{|}", b) >= 0 })
}

func percentEncode(text string, isUnsafe func(byte) bool) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if isUnsafe(b) {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
