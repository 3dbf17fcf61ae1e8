package agent

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// longestPoll is the most that Tapgate holds one request.
const longestPoll = 20 * time.Second

// Wait follows an invocation, from Invoke or Get, until it has an outcome. It
// outlasts outages.
//
// A wait that runs out is no refusal: at the context's deadline it returns the
// invocation as last seen, still Pending, and no error. The card stays open, as
// it does when the context is cancelled. Withdraw closes it.
func (c *Client) Wait(ctx context.Context, invocation *Invocation) (*Invocation, error) {
	return c.follow(ctx, invocation, func(*Invocation) {})
}

// follow tells seen of each new revision. With an error, it still returns the last of them.
func (c *Client) follow(ctx context.Context, last *Invocation, seen func(*Invocation)) (*Invocation, error) {
	for last.Pending() && ctx.Err() == nil {
		hold := longestPoll
		if deadline, ok := ctx.Deadline(); ok {
			hold = max(min(hold, time.Until(deadline)), time.Second)
		}
		query := url.Values{"wait": {strconv.Itoa(int(math.Ceil(hold.Seconds())))}}
		next, err := c.about(ctx, last.ID, request{method: http.MethodGet, query: query})
		if failure := asError(err); failure != nil && failure.passing() {
			sleep(ctx, max(failure.retryAfter, backoff(c.attempts)))
			continue
		} else if err != nil {
			return last, err
		}
		if next.Revision != last.Revision {
			seen(next)
		}
		last = next
	}
	if last.Pending() && errors.Is(ctx.Err(), context.Canceled) {
		return last, noReply(ctx.Err())
	}
	return last, nil
}
