package agent

import (
	"errors"
	"net/http"
	"time"
)

// The codes that the client gives itself. The rest are the API's.
const (
	// CodeNetwork means that no reply came, or that the context ended. The Error wraps the cause.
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
	// InDoubt is set if any attempt may have taken effect. In that case, resend a
	// proposal only under the same key, or the action could run twice.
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

// mayHaveTakenEffect reports whether Tapgate may have acted on the request although
// no usable reply came. A 2xx is an Error only when its body cannot be read.
func (e *Error) mayHaveTakenEffect() bool {
	return e.Code == CodeNetwork || e.Status/100 == 2 || e.Status == http.StatusRequestTimeout || e.Status >= 500
}

// retryable reports whether the same request may succeed soon. A gateway's 429 is
// a brief throttle, but Tapgate's own is a quota that will not clear in seconds.
func (e *Error) retryable() bool {
	return e.mayHaveTakenEffect() || e.Status == http.StatusTooManyRequests && e.Code == CodeUnexpectedReply
}

// asError returns the *Error in err's chain, or nil if there is none.
func asError(err error) *Error {
	var failure *Error
	errors.As(err, &failure)
	return failure
}

func networkError(cause error) *Error {
	return &Error{Code: CodeNetwork, Detail: "no reply came: " + cause.Error(), cause: cause}
}
