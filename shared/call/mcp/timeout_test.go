package mcp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestTimeSpentWaitingForAPersonDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, timeout := startTimeout(t.Context(), 15*time.Second)
		for range 2 {
			time.Sleep(5 * time.Second)
			resume := timeout.pause()
			time.Sleep(5 * time.Minute)
			resume()
		}
		<-ctx.Done()
		if took := time.Since(began); took != 10*time.Minute+15*time.Second || !errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			t.Errorf("ended after %s with %v", took, context.Cause(ctx))
		}
	})
}
