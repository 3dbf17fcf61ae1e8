package agent

import (
	"errors"
	"net/http"
	"time"
)

// The codes that the client gives itself. The rest are the API's.
const (
	// CodeNetwork is no reply, or the context's end. The Error wraps the cause.
	CodeNetwork = "network"
	// CodeUnexpectedReply is a reply that is not Tapgate's, such as a gateway's.
	CodeUnexpectedReply = "unexpected_reply"
)

// Error is a request that did not succeed.
type Error struct {
	// Status is 0 where no reply came.
	Status int `json:"-"`
	// Code is stable, such as invalid_args or already_claimed.
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Fields names each argument at fault.
	Fields []FieldError `json:"errors"`
	// InDoubt is set if some try may have taken effect. Send a proposal again
	// only under the same key.
	InDoubt bool `json:"-"`

	cause      error
	retryAfter time.Duration
}

// FieldError is a fault at one JSON Pointer into the arguments.
type FieldError struct {
	Pointer string `json:"pointer"`
	Detail  string `json:"detail"`
}

func (e *Error) Error() string { return "tapgate: " + e.Code + ": " + e.Detail }

func (e *Error) Unwrap() error { return e.cause }

// unanswered reports whether the request may have taken effect with no word of it.
func (e *Error) unanswered() bool {
	return e.Code == CodeNetwork || e.Status/100 == 2 || e.Status == http.StatusRequestTimeout || e.Status >= 500
}

// passing reports whether the same request may fare better soon. Tapgate's own
// 429s are quotas, which do not pass in seconds; a gateway's is a throttle.
func (e *Error) passing() bool {
	return e.unanswered() || e.Status == http.StatusTooManyRequests && e.Code == CodeUnexpectedReply
}

// asError returns the *Error in err's chain, or nil if there is none.
func asError(err error) *Error {
	var failure *Error
	errors.As(err, &failure)
	return failure
}

func noReply(cause error) *Error {
	return &Error{Code: CodeNetwork, Detail: "no reply came: " + cause.Error(), cause: cause}
}
