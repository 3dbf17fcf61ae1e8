// Package problem holds the errors that a caller may be shown. Any other error
// is for the log alone.
package problem

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
)

// Code is the stable name of a kind of problem. It is itself an error, so that
// errors.Is(err, problem.NotFound) works.
type Code string

// The codes.
const (
	InvalidRequest       Code = "invalid_request"
	Unauthenticated      Code = "unauthenticated"
	Forbidden            Code = "forbidden"
	NotFound             Code = "not_found"
	UnknownAction        Code = "unknown_action"
	MethodNotAllowed     Code = "method_not_allowed"
	AlreadyAnswered      Code = "already_answered"
	AlreadyClaimed       Code = "already_claimed"
	NotUndoable          Code = "not_undoable"
	StaleClaim           Code = "stale_claim"
	Conflict             Code = "conflict"
	CardExpired          Code = "card_expired"
	UndoExpired          Code = "undo_expired"
	TooLarge             Code = "too_large"
	InvalidArgs          Code = "invalid_args"
	InvalidContent       Code = "invalid_content"
	InvalidManifest      Code = "invalid_manifest"
	IdempotencyKeyReused Code = "idempotency_key_reused"
	TooManyCards         Code = "too_many_cards"
	TooManyInvocations   Code = "too_many_invocations"
	Unavailable          Code = "unavailable"
)

func (c Code) Error() string { return string(c) }

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case InvalidRequest:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case NotFound, UnknownAction:
		return http.StatusNotFound
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case AlreadyAnswered, AlreadyClaimed, NotUndoable, StaleClaim, Conflict:
		return http.StatusConflict
	case CardExpired, UndoExpired:
		return http.StatusGone
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case InvalidArgs, InvalidContent, InvalidManifest, IdempotencyKeyReused:
		return http.StatusUnprocessableEntity
	case TooManyCards, TooManyInvocations:
		return http.StatusTooManyRequests
	default:
		return http.StatusServiceUnavailable
	}
}

// Problem is a refusal whose words are safe to send to the caller.
type Problem struct {
	Code   Code    `json:"code"`
	Detail string  `json:"detail"`
	Fields []Field `json:"errors,omitempty"`
}

// Field places a fault, by JSON Pointer, in the value that was refused.
type Field struct {
	Pointer string `json:"pointer"`
	Detail  string `json:"detail"`
	// Code is the JSON Schema keyword that the value broke, and Limit is that
	// keyword's value. A screen words them in the user's language.
	Code  string `json:"code,omitempty"`
	Limit Limit  `json:"limit,omitempty"`
}

// String leaves out the rule, which only repeats the detail.
func (f Field) String() string { return "{" + f.Pointer + " " + f.Detail + "}" }

// Limit is a value as JSON text, which keeps a number's digits.
type Limit string

// MarshalJSON writes the text as it is.
func (l Limit) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(l, "null")), nil }

// UnmarshalJSON keeps the text as it is.
func (l *Limit) UnmarshalJSON(text []byte) error {
	*l = Limit(text)
	return nil
}

// New returns a problem whose detail names the cause.
func New(code Code, format string, args ...any) error {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// maxFields keeps a reply small however much of a value is wrong.
const maxFields = 50

// InFields returns a problem for the faults in what, or nil if there are none.
// The detail quotes the first, for callers that show only the detail.
func InFields(code Code, what string, fields []Field) error {
	if len(fields) == 0 {
		return nil
	}
	detail := what
	if first := fields[0]; first.Pointer != "" {
		detail += " at " + first.Pointer
	}
	detail += ": " + fields[0].Detail
	if len(fields) > 1 {
		detail += fmt.Sprintf(" (and %d more)", len(fields)-1)
	}
	return &Problem{Code: code, Detail: detail, Fields: fields[:min(len(fields), maxFields)]}
}

// As returns the problem in err's chain, or nil.
func As(err error) *Problem {
	p, _ := errors.AsType[*Problem](err)
	return p
}

func (p *Problem) Error() string { return p.Detail }

// Unwrap returns the code.
func (p *Problem) Unwrap() error { return p.Code }
