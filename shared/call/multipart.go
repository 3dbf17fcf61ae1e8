package call

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// multipart is a body of the type multipart/form-data: a part for each member, or for
// each item of one that is a list. It gives the header the boundary.
func (s *Slots) multipart(template jsonval.Value, header http.Header) (io.Reader, error) {
	w := &partWriter{slots: s}
	w.parts = multipart.NewWriter(&w.text)
	add, members := w.addTemplate, template
	if len(template) == 0 {
		add, members = w.addArgument, s.request.Arguments()
	}
	for name, member := range jsonval.Members(members) {
		if err := add(name, member); err != nil {
			return nil, err
		}
	}
	header.Set("Content-Type", w.parts.FormDataContentType())
	return w.finish(), nil
}

// partWriter writes all of a multipart body but its files' bytes, and notes where they go.
type partWriter struct {
	slots *Slots
	parts *multipart.Writer
	text  bytes.Buffer
	files []placedFile
}

type placedFile struct {
	File
	offset int // in the text
}

func (w *partWriter) addArgument(name string, _ jsonval.Value) error {
	if arguments.Outline(w.slots.request.Action).Property(name) == nil && breaksFieldName(name) {
		return errors.New("an argument's name is blank or holds a square bracket, which the app would read as another name")
	}
	return w.addSlot(name, slot.Ref{Name: name})
}

func (w *partWriter) addTemplate(name string, template jsonval.Value) error {
	for _, item := range itemsOf(template) {
		var err error
		if text, ok := slot.Lone(jsonval.String(item)); ok {
			err = w.addSlot(name, slot.Split(text))
		} else if item, err = w.slots.tree(item, w.slots.value); err == nil {
			err = w.addValue(name, item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addSlot knows a file by the schema, never by its value, which the model could imitate.
func (w *partWriter) addSlot(name string, ref slot.Ref) error {
	value, err := w.slots.formatted(ref, w.slots.keptIfBlank)
	if err != nil || slices.Contains(w.slots.toCome, ref.Name) {
		return err
	}
	add := w.addValue
	if property := arguments.Outline(w.slots.request.Action).Property(ref.Name); property != nil && property.File && ref.Format == "" {
		add = w.addFile
	}
	for _, item := range itemsOf(value) {
		if jsonval.Absent(item) {
			continue
		}
		if err := add(name, item); err != nil {
			return err
		}
	}
	return nil
}

func (w *partWriter) addValue(name string, value jsonval.Value) error {
	header := textproto.MIMEHeader{"Content-Disposition": {"form-data; name=" + quoteName(name)}}
	if isStructure(value) {
		header.Set("Content-Type", "application/json")
	}
	w.write(header, plainText(value))
	if w.text.Len() > maxFormBytes {
		return errLongForm
	}
	return nil
}

func (w *partWriter) addFile(name string, argument jsonval.Value) error {
	var file File
	var found bool
	if id, find := jsonval.String(jsonval.Get(argument, "id")), w.slots.request.File; id != "" && find != nil {
		file, found = find(id)
	}
	if !found {
		return fmt.Errorf("the part %s is not one of the files that this call was given", name)
	}
	// Some servers would take a slash in a file's name for a folder.
	fileName := strings.ReplaceAll(cmp.Or(file.Name, "file"), "/", "%2F")
	w.write(textproto.MIMEHeader{
		"Content-Disposition": {"form-data; name=" + quoteName(name) + "; filename=" + quoteName(fileName)},
		"Content-Type":        {cmp.Or(file.MediaType, "application/octet-stream")},
	}, "")
	w.files = append(w.files, placedFile{file, w.text.Len()})
	return nil
}

// write cannot fail, since it writes to memory.
func (w *partWriter) write(header textproto.MIMEHeader, content string) {
	part, _ := w.parts.CreatePart(header)
	_, _ = io.WriteString(part, content)
}

func (w *partWriter) finish() *multipartBody {
	_ = w.parts.Close()
	body := &multipartBody{text: w.text.Bytes(), files: w.files, size: int64(w.text.Len())}
	for _, file := range w.files {
		body.size += file.Size
	}
	return body
}

// quoteName percent-encodes what could end a name, as browsers do. Parsers disagree
// about backslashes, so those cannot do the escaping.
func quoteName(name string) string {
	return `"` + percentEncode(name, func(b byte) bool { return b < ' ' || b == 0x7f || b == '"' || b == '\\' }) + `"`
}
