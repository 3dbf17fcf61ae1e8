package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

// refuse returns a reason to go no further that the user and the agent may be told.
func refuse(code call.Code, format string, args ...any) invocation.Failure {
	return invocation.Failure{Code: code, Text: fmt.Sprintf(format, args...)}
}

var errOutOfTime = refuse(call.TimedOut, "its time ran out before it could start")

// failureOf words an error for a record. What they may not be told goes to the log.
func failureOf(ctx context.Context, err error) invocation.Failure {
	if failure, ok := errors.AsType[invocation.Failure](err); ok {
		return failure
	}
	switch {
	case errors.Is(err, problem.UnknownAction), errors.Is(err, problem.Conflict):
		return refuse(call.Changed, "%v", err)
	case problem.As(err) != nil && !errors.Is(err, problem.Unavailable):
		return refuse(call.Invalid, "%v", err)
	}
	logline.Fault(ctx, err)
	return refuse(call.Unavailable, "a service that Tapgate needs is unavailable")
}

// unsent words why an attempt was held back, without denying that the app has had it before.
func (e *entry) unsent(ctx context.Context, err error, turnedAway bool) invocation.Failure {
	failure := failureOf(ctx, err)
	failure.Text += ", so it was not sent"
	if e.Sent() || e.TurnedAway || turnedAway {
		failure.Text += " again"
	}
	return failure
}
