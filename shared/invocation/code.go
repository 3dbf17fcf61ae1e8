package invocation

// ErrorCode is the kind of an error, so that a screen can word it in the user's language.
// Records hold these, and docs/openapi.yaml says what each means.
type ErrorCode string

// The codes.
const (
	Refused      ErrorCode = "refused" // the error is the app's own words
	AppError     ErrorCode = "app_error"
	Unreachable  ErrorCode = "unreachable"
	NoAnswer     ErrorCode = "no_answer"
	Invalid      ErrorCode = "invalid"
	Changed      ErrorCode = "changed"
	Overtaken    ErrorCode = "overtaken" // what an edit or its undo would replace has been changed since
	NotConnected ErrorCode = "not_connected"
	OtherAccount ErrorCode = "other_account"
	Unavailable  ErrorCode = "unavailable"
	TimedOut     ErrorCode = "timed_out"
	Settled      ErrorCode = "settled"
)

// Failure is why a step is not done, in words that the user and the agent may be told.
type Failure struct {
	Code ErrorCode
	Text string
}

func (f Failure) Error() string { return f.Text }
