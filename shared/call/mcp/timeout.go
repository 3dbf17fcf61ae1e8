package mcp

import (
	"context"
	"math"
	"time"
)

// pausableTimeout is an action's time-out, which is paused while the user answers a question.
type pausableTimeout struct {
	timer  *time.Timer
	due    time.Time
	cancel context.CancelCauseFunc
}

func startTimeout(ctx context.Context, timeout time.Duration) (context.Context, *pausableTimeout) {
	if timeout <= 0 {
		timeout = math.MaxInt64 / 2
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
	return ctx, &pausableTimeout{timer: timer, due: time.Now().Add(timeout), cancel: cancel}
}

// pause stops the countdown until resume is called. Pauses must not overlap.
func (t *pausableTimeout) pause() (resume func()) {
	t.timer.Stop()
	left := time.Until(t.due)
	return func() {
		t.due = time.Now().Add(left)
		t.timer.Reset(left)
	}
}

func (t *pausableTimeout) stop() {
	t.timer.Stop()
	t.cancel(context.Canceled)
}
