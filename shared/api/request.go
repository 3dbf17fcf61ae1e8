package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
	"github.com/tapgate-dev/tapgate/shared/store/page"
)

const defaultMaxBody = 64 << 10

// Request is a request whose caller may use the route.
type Request struct {
	*http.Request
	Caller  auth.Caller
	maxBody int
}

// Bytes reads the body, up to the route's limit.
func (r *Request) Bytes() ([]byte, error) {
	limit := int64(cmp.Or(r.maxBody, defaultMaxBody))
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, problem.New(problem.TooLarge, "the body is over the limit of %d KB", limit>>10)
	}
	if err != nil {
		return nil, problem.New(problem.InvalidRequest, "the body did not arrive whole")
	}
	return body, nil
}

// Decode reads a JSON body into v, and refuses keys that v does not have. An
// empty body leaves v as it is.
func (r *Request) Decode(v any) error {
	body, err := r.Bytes()
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	if err := json.Unmarshal(body, v, json.RejectUnknownMembers(true)); err != nil {
		return problem.New(problem.InvalidRequest, "the body: %v", jsonval.Explain(err))
	}
	return nil
}

// WithBody makes a Route's Handle from a handler that takes the decoded body.
func WithBody[Body any](handle func(*Request, Body) (any, error)) func(*Request) (any, error) {
	return func(r *Request) (any, error) {
		var body Body
		if err := r.Decode(&body); err != nil {
			return nil, err
		}
		return handle(r, body)
	}
}

// Page reads the limit and cursor parameters.
func (r *Request) Page() (page.Request, error) {
	limit, err := r.Number("limit", page.DefaultLimit, 1, page.MaxLimit)
	return page.Request{Limit: limit, Cursor: r.URL.Query().Get("cursor")}, err
}

// Number reads a whole number from the query. It refuses one below least, and
// clamps one above most.
func (r *Request) Number(name string, fallback, least, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if (err != nil && !errors.Is(err, strconv.ErrRange)) || n < least {
		return 0, problem.New(problem.InvalidRequest, "%s must be a whole number, %d or more", name, least)
	}
	return min(n, most), nil
}

// Note adds a fact to the request's log line.
func (r *Request) Note(name string, value any) { logline.Note(r.Context(), name, value) }

// checkQuery refuses a query of which URL.Query and Get would silently drop a part.
// A dropped filter would return more than the caller asked for.
func checkQuery(query string) error {
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(query, "&") {
		parsed, err := url.ParseQuery(pair)
		if err != nil {
			name, _, _ := strings.Cut(pair, "=")
			return problem.New(problem.InvalidRequest, "the query parameter %.64q is malformed: %v", name, err)
		}
		for name, values := range parsed {
			switch {
			case seen[name]:
				return problem.New(problem.InvalidRequest, "the query parameter %.64q is repeated", name)
			case !utf8.ValidString(name) || !utf8.ValidString(values[0]):
				return problem.New(problem.InvalidRequest, "the query parameter %.64q is not UTF-8 text", name)
			}
			seen[name] = true
		}
	}
	if _, err := url.ParseQuery(query); err != nil { // it has too many parameters
		return problem.New(problem.InvalidRequest, "the query is malformed: %v", err)
	}
	return nil
}
