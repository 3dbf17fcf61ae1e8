package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	defaultAttempts = 6
	// attemptTimeout is past the 29 s at which the gateway cuts a request.
	attemptTimeout = 35 * time.Second
	firstPause     = 500 * time.Millisecond
	longestPause   = 8 * time.Second
	// longestRetryAfter is the most that a caller is kept waiting on a server's word.
	longestRetryAfter = time.Minute
)

// request is one call of the API. Each of them is safe to send twice.
type request struct {
	method, path string
	query        url.Values
	key          string
	body         any
	onLost       func() // if set, told of each try that may have arrived and got no answer
}

func fetch[Reply any](ctx context.Context, c *Client, r request) (*Reply, error) {
	var body []byte
	if r.body != nil {
		var err error
		if body, err = encode(r.body); err != nil {
			return nil, &Error{Code: "invalid_args", Detail: "the arguments are not JSON: " + err.Error(), cause: err}
		}
	}
	address := c.url + "/v1/" + r.path
	if len(r.query) > 0 {
		address += "?" + r.query.Encode()
	}
	header := http.Header{"Authorization": {"Bearer " + c.key}}
	if body != nil {
		header.Set("Content-Type", "application/json")
	}
	if r.key != "" {
		header.Set("Idempotency-Key", r.key)
	}
	if len(c.blocks) > 0 {
		header.Set("Tapgate-Blocks", strings.Join(c.blocks, ","))
	}

	var reply *Reply
	err := c.retry(ctx, func() *Error {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		got, failure := c.exchange(ctx, r.method, address, header, bytes.NewReader(body), int64(len(body)))
		if reply = nil; failure == nil && (got.status != http.StatusOK || json.Unmarshal(got.body, &reply) != nil || reply == nil) {
			failure = got.refusal()
		}
		if failure != nil && failure.unanswered() && r.onLost != nil {
			r.onLost()
		}
		return failure
	})
	if err != nil {
		return nil, err
	}
	return reply, nil
}

// retry repeats a try until it succeeds, is refused for good, or runs out of attempts.
func (c *Client) retry(ctx context.Context, try func() *Error) error {
	inDoubt := false
	for attempt := 1; ; attempt++ {
		failure := try()
		if failure == nil {
			return nil
		}
		// A refusal of this try says nothing of an earlier one whose reply was lost.
		inDoubt = inDoubt || failure.unanswered()
		failure.InDoubt = inDoubt
		if !failure.passing() || attempt >= c.attempts || failure.retryAfter > longestRetryAfter {
			return failure
		}
		if !sleep(ctx, max(failure.retryAfter, backoff(attempt))) {
			failure.cause = errors.Join(failure.cause, ctx.Err())
			return failure
		}
	}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a *answer) refusal() *Error {
	failure := &Error{}
	if json.Unmarshal(a.body, failure) != nil || failure.Code == "" {
		failure = &Error{Code: CodeUnexpectedReply, Detail: fmt.Sprintf("a reply with status %d is not in Tapgate's format", a.status)}
	}
	failure.Status, failure.retryAfter = a.status, retryAfter(a.header)
	return failure
}

func (c *Client) exchange(ctx context.Context, method, address string, header http.Header, body io.Reader, size int64) (*answer, *Error) {
	if size == 0 {
		body = http.NoBody // or net/http would take the length as unknown
	}
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, &Error{Code: "invalid_request", Detail: withoutURL(err).Error()}
	}
	request.Header, request.ContentLength = header.Clone(), size
	// net/http would resend by itself, and hide from InDoubt that a reply was lost.
	request.GetBody = nil
	response, err := c.http.Do(request)
	if err != nil {
		return nil, noReply(withoutURL(err))
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, noReply(err)
	}
	return &answer{response.StatusCode, response.Header, content}, nil
}

// withoutURL keeps an upload's signed link out of the caller's log.
func withoutURL(err error) error {
	var wrapped *url.Error
	if errors.As(err, &wrapped) {
		return wrapped.Err
	}
	return err
}

func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return time.Until(at)
	}
	return 0
}

// backoff is spread so that clients do not all return at once.
func backoff(attempt int) time.Duration {
	pause := min(firstPause<<min(attempt-1, 10), longestPause)
	return pause/2 + rand.N(pause/2)
}

// sleep reports false if the context ends first.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// encode leaves <, > and & as they are, which escapes would make six times as long.
func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}
