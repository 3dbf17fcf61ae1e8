package lambdahttp

import (
	"encoding/base64"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxReplyBytes is the most that Lambda returns from one invocation.
const maxReplyBytes = 6 << 20

type reply struct {
	StatusCode      int               `json:"statusCode"`
	Headers         map[string]string `json:"headers"`
	Cookies         []string          `json:"cookies,omitempty"`
	Body            string            `json:"body"`
	IsBase64Encoded bool              `json:"isBase64Encoded"`
}

// recorder is the http.ResponseWriter. It holds the whole reply.
type recorder struct {
	header http.Header
	reply  reply
	body   strings.Builder
}

func (r *recorder) Header() http.Header { return r.header }

// WriteHeader fixes the status and the headers, as net/http does.
func (r *recorder) WriteHeader(status int) {
	if r.reply.StatusCode != 0 || status < http.StatusOK {
		return
	}
	r.reply.StatusCode = status
	r.reply.Headers = make(map[string]string, len(r.header))
	for name, values := range r.header {
		if name == "Set-Cookie" {
			r.reply.Cookies = values
		} else if len(values) > 0 {
			r.reply.Headers[name] = strings.Join(values, ", ")
		}
	}
}

func (r *recorder) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.body.Write(data)
}

// Flush implements http.Flusher. Nothing leaves before the handler returns.
func (r *recorder) Flush() { r.WriteHeader(http.StatusOK) }

func (r *recorder) encode(method string) ([]byte, error) {
	r.WriteHeader(http.StatusOK)
	body := r.body.String()
	if _, typed := r.reply.Headers["Content-Type"]; !typed && body != "" {
		r.reply.Headers["Content-Type"] = http.DetectContentType([]byte(body[:min(len(body), 512)]))
	}
	if method == http.MethodHead {
		body = ""
	}
	if utf8.ValidString(body) {
		r.reply.Body = body
		// Escaping can double JSON that is mostly quotes. Base64 adds a third.
		if payload, err := r.marshal(); err != nil || len(payload) <= maxReplyBytes {
			return payload, err
		}
	}
	r.reply.Body, r.reply.IsBase64Encoded = base64.StdEncoding.EncodeToString([]byte(body)), true
	return r.marshal()
}

func (r *recorder) marshal() ([]byte, error) {
	return json.Marshal(&r.reply, jsontext.AllowInvalidUTF8(true))
}
