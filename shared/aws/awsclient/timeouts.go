package awsclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"

	"github.com/tapgate-dev/tapgate/shared/aws/trust"
)

// timeouts say how long a call may take. The SDK by itself has no overall
// limit, and backs off for up to 20 seconds.
type timeouts struct {
	attempt   time.Duration // to connect, and again for a reply to begin
	overall   time.Duration // all attempts together
	streaming time.Duration // for S3's reply to begin; its bodies may take as long as the caller allows
}

var (
	onAWS     = timeouts{attempt: 2 * time.Second, overall: 5 * time.Second, streaming: 10 * time.Second}
	onStandIn = timeouts{attempt: 20 * time.Second, overall: 25 * time.Second, streaming: time.Minute}
)

const (
	maxAttempts  = 5
	firstBackoff = 25 * time.Millisecond // doubles, so that all four waits take under 400 ms
	idleTimeout  = 50 * time.Second
	maxIdle      = 256
	bufferBytes  = 16 << 10 // a whole request or reply, as a rule
)

func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = maxAttempts
		// The SDK stops retrying once its quota of retries is spent, which could lose
		// the write that records an outcome.
		o.RateLimiter = ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
			ceiling := firstBackoff << min(max(attempt-1, 0), maxAttempts-2)
			return ceiling/2 + rand.N(ceiling/2), nil
		})
	})
}

func streams(ctx context.Context) bool { return middleware.GetServiceID(ctx) == "S3" }

// addDeadline bounds all the attempts of a call together.
func (t timeouts) addDeadline(stack *middleware.Stack) error {
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("OverallTimeout", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		if !streams(ctx) {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, t.overall)
			defer cancel()
		}
		return next.HandleInitialize(ctx, in)
	}), middleware.Before)
}

// httpClient follows no redirect. All the clients of one configuration share
// its connections.
type httpClient struct{ quick, streaming *http.Transport }

func newHTTPClient(t timeouts) httpClient {
	dial := (&net.Dialer{Timeout: t.attempt}).DialContext
	transport := func(replyTimeout time.Duration) *http.Transport {
		return &http.Transport{
			Proxy:                 http.ProxyFromEnvironment,
			DialContext:           dial,
			DialTLSContext:        trust.DialTLS(dial),
			ResponseHeaderTimeout: replyTimeout,
			ExpectContinueTimeout: time.Second,
			IdleConnTimeout:       idleTimeout,
			MaxIdleConnsPerHost:   maxIdle,
			DisableCompression:    true,
			WriteBufferSize:       bufferBytes,
			ReadBufferSize:        bufferBytes,
		}
	}
	return httpClient{quick: transport(t.attempt), streaming: transport(t.streaming)}
}

func (c httpClient) Do(request *http.Request) (*http.Response, error) {
	if streams(request.Context()) {
		return c.streaming.RoundTrip(request)
	}
	// net/http sends the headers in a packet of their own unless it can see that
	// the body is in memory, which the SDK's wrapper hides.
	if request.ContentLength > 0 {
		body := make([]byte, request.ContentLength)
		_, err := io.ReadFull(request.Body, body)
		if err := errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	return c.quick.RoundTrip(request)
}
