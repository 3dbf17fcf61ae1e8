package call

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A reply's body is a file, or else text in some charset.

// readText reads a body as UTF-8, to one byte past MaxResultBytes at most.
func readText(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxResultBytes+1))
	if len(body) > MaxResultBytes && response.StatusCode/100 == 2 {
		return body, err
	}
	return toUTF8(body, response.Header.Get("Content-Type")), err
}

// toUTF8 leaves a body as it is if its charset is not known.
func toUTF8(body []byte, contentType string) []byte {
	var label string
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) { // a byte order mark declares it too
		label = "utf-16"
	} else if strings.Contains(contentType, ";") {
		_, parameters, _ := mime.ParseMediaType(contentType)
		label = parameters["charset"]
	}
	if label == "" || strings.EqualFold(label, "utf-8") {
		return body
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return body
	}
	// Some servers say ISO-8859-1 by default, whatever they send. True Latin-1 is
	// hardly ever valid UTF-8, unless it is ASCII.
	if name, _ := htmlindex.Name(charset); name == "replacement" || name == "windows-1252" && utf8.Valid(body) {
		return body
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), body)
	if err != nil {
		return body
	}
	return decoded
}

// isFile reports whether a 2xx reply is binary. Where the type leaves doubt it goes by the
// first bytes, since JSON is often sent as application/octet-stream.
func isFile(response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	mediaType, _, _ := strings.Cut(contentType, ";")
	mediaType = strings.TrimSpace(mediaType)
	family, _, _ := strings.Cut(mediaType, "/")
	if response.StatusCode/100 != 2 || family == "text" || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml") {
		return false
	}
	const sniffBytes = 512
	buffered := bufio.NewReaderSize(response.Body, sniffBytes)
	head, err := buffered.Peek(sniffBytes)
	rest := io.Reader(buffered)
	if err != nil && !errors.Is(err, io.EOF) { // Peek has taken the error, which the next reader must meet too
		rest = io.MultiReader(io.LimitReader(buffered, int64(len(head))), failingReader{err})
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{rest, response.Body}
	isMedia := family == "image" || family == "audio" || family == "video" || mediaType == "application/pdf"
	return len(head) > 0 && (isMedia || !strings.HasPrefix(http.DetectContentType(head), "text/"))
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// fileReply is the outcome of a call whose reply is a file.
func fileReply(ctx context.Context, request *Request, response *http.Response) Outcome {
	outcome := Outcome{Status: Done, Accepted: response.StatusCode == http.StatusAccepted}
	if request.KeepFile == nil || request.Undo {
		outcome.Error = NotKept
		return outcome
	}
	_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
	_, name := path.Split(strings.ReplaceAll(disposition["filename"], `\`, "/"))
	outcome.Result = request.KeepFile(ctx, name, response)
	return outcome
}
