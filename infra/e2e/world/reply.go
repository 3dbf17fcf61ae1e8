package world

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// Reply is what the API answered. Its paths are names and indexes joined by slashes.
type Reply struct {
	Status  int
	Header  http.Header
	Body    jsonval.Value
	t       testing.TB
	request string
}

func (r Reply) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s: "+format+"\n%d %s", append(append([]any{r.request}, args...), r.Status, text.Clip(string(r.Body), 2000))...)
}

// OK stops the test unless the request succeeded.
func (r Reply) OK() Reply {
	r.t.Helper()
	if r.Status/100 != 2 {
		r.fail("want success")
	}
	return r
}

// Refused stops the test unless the reply is that problem.
func (r Reply) Refused(status int, code string) Reply {
	r.t.Helper()
	if r.Status != status || r.Text("code") != code {
		r.fail("want %d %s", status, code)
	}
	return r
}

// Want stops the test unless Text(path) is the value. An absent one is "".
func (r Reply) Want(path, value string) Reply {
	r.t.Helper()
	if got := r.Text(path); got != value {
		r.fail("%s is %q, want %q", path, text.Clip(got, 300), text.Clip(value, 300))
	}
	return r
}

// Mentions stops the test unless Text(path) holds the words.
func (r Reply) Mentions(path, words string) Reply {
	r.t.Helper()
	if !strings.Contains(r.Text(path), words) {
		r.fail("%s does not mention %q", path, words)
	}
	return r
}

// JSON returns the value at the path, or nil.
func (r Reply) JSON(path string) jsonval.Value {
	return jsonval.Get(r.Body, strings.FieldsFunc(path, func(r rune) bool { return r == '/' })...)
}

// Text returns a string at the path bare, and any other value as JSON.
func (r Reply) Text(path string) string { return jsonval.Text(r.JSON(path)) }

// Each returns Text(path) of every element of a list.
func (r Reply) Each(list, path string) (texts []string) {
	for _, element := range jsonval.Members(r.JSON(list)) {
		texts = append(texts, Reply{Body: element}.Text(path))
	}
	return texts
}

// WantEach stops the test unless Each, joined by spaces, is the value.
func (r Reply) WantEach(list, path, value string) Reply {
	r.t.Helper()
	if got := strings.Join(r.Each(list, path), " "); got != value {
		r.fail("%s/*/%s is %q, want %q", list, path, got, value)
	}
	return r
}

// Card returns the id of an invocation's open card.
func (r Reply) Card() string {
	r.t.Helper()
	for i, state := range r.Each("blocks", "props/state") {
		if state == "open" {
			return r.Each("blocks", "id")[i]
		}
	}
	r.fail("want an open card")
	return ""
}
