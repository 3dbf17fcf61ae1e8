package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/gate/records"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/logline"
	"github.com/tapgate-dev/tapgate/shared/problem"
)

const maxErrorLength = 1000

// refuse returns a reason to go no further that the user and the agent may be told.
func refuse(code invocation.ErrorCode, format string, args ...any) invocation.Failure {
	return invocation.Failure{Code: code, Text: fmt.Sprintf(format, args...)}
}

var errOutOfTime = refuse(invocation.TimedOut, "its time ran out before it could start")

// failureOf words an error for a record. What they may not be told goes to the log.
func failureOf(ctx context.Context, err error) invocation.Failure {
	if failure, ok := errors.AsType[invocation.Failure](err); ok {
		return failure
	}
	switch {
	case errors.Is(err, problem.UnknownAction), errors.Is(err, problem.Conflict):
		return refuse(invocation.Changed, "%v", err)
	case problem.As(err) != nil && !errors.Is(err, problem.Unavailable):
		return refuse(invocation.Invalid, "%v", err)
	}
	logline.Fault(ctx, err)
	return refuse(invocation.Unavailable, "a service that Tapgate needs is unavailable")
}

// unsent words why an attempt was held back, without denying that the app has had it before.
func unsent(ctx context.Context, inv *records.Handle, err error, tokenRejected bool) invocation.Failure {
	failure := failureOf(ctx, err)
	failure.Text += ", so it was not sent"
	if inv.Sent() || inv.TokenRejected || tokenRejected {
		failure.Text += " again"
	}
	return failure
}
