package files

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/files/file"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// entry is one of MCP's content blocks, as far as it describes a file.
type entry struct {
	Type     string  `json:"type"`
	Name     string  `json:"name"`
	MimeType string  `json:"mimeType"`
	URI      string  `json:"uri"`
	Data     *string `json:"data"`
	Error    string  `json:"-"` // why KeepReply has no bytes
	Resource struct {
		URI      string  `json:"uri"`
		MimeType string  `json:"mimeType"`
		Blob     *string `json:"blob"`
		Text     *string `json:"text"`
	} `json:"resource"`
}

// parseEntry wants every member that MCP requires, so that an app's own data is
// not taken for a file because it says "type": "image".
func parseEntry(value jsonval.Value) (e entry, ok bool) {
	if json.Unmarshal(value, &e) != nil {
		return e, false
	}
	switch e.Type {
	case "image", "audio":
		return e, e.Data != nil && e.MimeType != ""
	case "resource":
		e.URI, e.MimeType, e.Data = e.Resource.URI, e.Resource.MimeType, e.Resource.Blob
		if e.Data == nil {
			e.MimeType = cmp.Or(e.MimeType, "text/plain")
		}
		return e, e.URI != "" && (e.Data != nil || e.Resource.Text != nil)
	case "resource_link":
		if e.isKeptReply() {
			e.Error = jsonval.String(jsonval.Get(value, "error"))
		}
		return e, e.URI != ""
	}
	return e, false
}

// name is the app's own, else the end of the URI, else one such as image-2.png.
func (e entry) name(number int, mediaType string) string {
	var last string
	if link, err := url.Parse(e.URI); err == nil {
		_, last = path.Split(link.Path)
	}
	kind := "file"
	if e.Type == "image" || e.Type == "audio" {
		kind = e.Type
	}
	return cmp.Or(cleanName(e.Name), cleanName(last), fmt.Sprintf("%s-%d%s", kind, number, extension(mediaType)))
}

// replacement stands in the result where the file was. It has no link of
// Tapgate's: a model that could pass one on would need no consent.
func (e entry) replacement(ref file.Ref) jsonval.Value {
	out := struct {
		Type      string  `json:"type"`
		ID        string  `json:"id,omitempty"`
		Name      string  `json:"name"`
		MediaType string  `json:"media_type"`
		Size      int64   `json:"size"`
		Text      *string `json:"text,omitzero"`
		URI       string  `json:"uri,omitempty"`
		Error     string  `json:"error,omitempty"`
	}{Type: "file", ID: ref.ID, Name: ref.Name, MediaType: ref.MediaType, Size: ref.Size, Text: e.Resource.Text}
	if ref.Error != "" {
		out.ID, out.URI, out.Error = "", e.URI, ref.Error
	}
	if e.isKeptReply() {
		out.URI = ""
	}
	return jsonval.Of(out)
}

// candidates returns the places where a file may stand: the elements of the
// result's content, or of a result that is a list, or else the result itself.
// rebuild returns the result with whatever values then holds.
func candidates(result jsonval.Value) (values []jsonval.Value, rebuild func() jsonval.Value) {
	list := result
	if result.Kind() == '{' {
		list = jsonval.Get(result, "content")
	}
	if list.Kind() != '[' {
		values = []jsonval.Value{result}
		return values, func() jsonval.Value { return values[0] }
	}
	values = jsonval.Elements(list)
	return values, func() jsonval.Value {
		if result.Kind() == '[' {
			return jsonval.Of(values)
		}
		return jsonval.With(result, "content", jsonval.Of(values))
	}
}

// Returned says whether a result holds files. It does not parse one that cannot.
func Returned(result jsonval.Value) bool {
	if !bytes.Contains(result, []byte(`"mimeType"`)) && !bytes.Contains(result, []byte(`"uri"`)) {
		return false
	}
	values, _ := candidates(result)
	return slices.ContainsFunc(values, func(value jsonval.Value) bool {
		_, ok := parseEntry(value)
		return ok
	})
}
