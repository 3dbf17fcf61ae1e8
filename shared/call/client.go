package call

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/aws/trust"
	"github.com/tapgate-dev/tapgate/shared/invocation"
)

// idleTimeout is under the 5 s after which Node and Apache close a connection.
// A request that crossed with their close would have an unknown outcome. net/http
// checks it against the wall clock whenever it picks a connection, so it holds
// after a Lambda freeze, when no timer has run.
const idleTimeout = 3 * time.Second

var (
	// ErrNotSent is in the error of a request of which no byte was written.
	ErrNotSent = errors.New("the request was not sent")

	errPlainHTTP = errors.New("the address is not HTTPS")
)

// NewClient returns a client that writes a request at most once, follows no
// redirect and uses no proxy. Deadlines come from the request's context.
func NewClient(allowHTTP bool) *http.Client {
	// HTTP/1.1 only, because the HTTP/2 client resends after a stream error.
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	dial := new(net.Dialer).DialContext
	return &http.Client{
		CheckRedirect: RefuseRedirect,
		Transport: &onceTransport{allowHTTP: allowHTTP, base: &http.Transport{
			Protocols:              protocols,
			DialContext:            bounded(dial),
			DialTLSContext:         bounded(trust.DialTLS(dial)),
			IdleConnTimeout:        idleTimeout,
			MaxIdleConnsPerHost:    64,
			MaxResponseHeaderBytes: 256 << 10,
		}},
	}
}

// bounded ends a dial that hangs, which net/http lets outlive its request.
func bounded(dial trust.Dial) trust.Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		return dial(ctx, network, address)
	}
}

// RefuseRedirect is a CheckRedirect that returns the redirect as the response.
func RefuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

type onceTransport struct {
	base      *http.Transport
	allowHTTP bool
}

func (t *onceTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !t.allowHTTP {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, fmt.Errorf("%w: %w", ErrNotSent, errPlainHTTP)
	}
	// Both hooks run on this goroutine, before any write. net/http asks for a
	// second connection only if it wrote nothing to the first.
	connected := false
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connected = false },
		GotConn: func(httptrace.GotConnInfo) { connected = true },
	}))
	forbidReplay(request)
	response, err := t.base.RoundTrip(request)
	if err != nil && !connected {
		err = fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return response, err
}

// forbidReplay takes away both of net/http's grounds for writing a request again
// when a reused connection dies: an idempotency header, which it looks for only
// in canonical case, and a safe method whose body can be had again.
func forbidReplay(request *http.Request) {
	request.Header = maps.Clone(request.Header)
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := request.Header[name]; ok {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	switch request.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		request.GetBody = nil
		if request.Body == nil || request.Body == http.NoBody {
			request.Body = io.NopCloser(strings.NewReader("")) // found empty, and left off the wire
		}
	}
}

// NoReply is the outcome of a request that ended in a client's error. The error's
// own text is left out, because it holds the address, which may hold a secret.
func NoReply(app string, err error) Outcome {
	if errors.Is(err, ErrNotSent) {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		lasting := untrusted || errors.Is(err, errPlainHTTP)
		return Outcome{Status: Failed, Code: invocation.Unreachable, Retryable: !lasting, Error: app + " could not be reached: " + cause(err)}
	}
	return Outcome{Status: Unknown, Code: invocation.NoAnswer, Error: app + " did not answer: " + cause(err)}
}

func cause(err error) string {
	if errors.Is(err, errPlainHTTP) {
		return "its address is not HTTPS"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its host name was not found"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate is not trusted"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, context.DeadlineExceeded) {
		return "the time ran out"
	}
	if errors.Is(err, ErrNotSent) {
		return "no connection could be made"
	}
	return "the connection was cut"
}
