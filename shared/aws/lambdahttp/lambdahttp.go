// Package lambdahttp serves an http.Handler to API Gateway's HTTP API, in
// payload format 2.0.
package lambdahttp

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/logline"
)

// Start serves the handler, and does not return.
func Start(handler http.Handler) { lambda.Start(Adapter{handler}) }

// Adapter is a lambda.Handler. Its requests end at the function's deadline.
type Adapter struct{ Handler http.Handler }

// event is AWS's type, with methods that read a request out of it.
type event events.APIGatewayV2HTTPRequest

// Invoke answers one event.
func (a Adapter) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	request, err := newRequest(ctx, payload)
	if err != nil {
		return nil, fmt.Errorf("not an HTTP API event in payload format 2.0: %w", err)
	}
	reply := recorder{header: http.Header{}}
	a.Handler.ServeHTTP(&reply, request)
	return reply.encode(request.Method)
}

func newRequest(ctx context.Context, payload []byte) (_ *http.Request, err error) {
	var e event
	// The gateway wrote the event, but a caller chose its text, and must get a
	// reply whatever that was.
	if err := json.Unmarshal(payload, &e, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		// The library's message may quote the event, and this one is logged.
		return nil, errors.New("its JSON has another shape")
	}
	if e.RequestContext.HTTP.Method == "" {
		return nil, errors.New("it has no requestContext.http.method")
	}
	body := []byte(e.Body)
	if e.IsBase64Encoded {
		if body, err = base64.StdEncoding.DecodeString(e.Body); err != nil {
			return nil, fmt.Errorf("its body: %w", err)
		}
	}
	// The path arrives decoded. Parsing it as a URL would decode it again.
	address := &url.URL{Path: e.path(), RawQuery: e.RawQueryString}
	request := http.Request{
		Method:        e.RequestContext.HTTP.Method,
		URL:           address,
		RequestURI:    address.RequestURI(),
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        e.header(ctx),
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
		Host:          e.RequestContext.DomainName,
		RemoteAddr:    net.JoinHostPort(e.RequestContext.HTTP.SourceIP, "0"),
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	request.Header.Del("Host")
	return request.WithContext(ctx), nil
}

// path drops the name of the stage, which any but $default puts first.
func (e *event) path() string {
	path := "/" + strings.TrimPrefix(e.RawPath, "/")
	if stage := e.RequestContext.Stage; stage != "" && stage != "$default" {
		if rest, ok := strings.CutPrefix(path, "/"+stage); ok && (rest == "" || rest[0] == '/') {
			return "/" + strings.TrimPrefix(rest, "/")
		}
	}
	return path
}

// header leaves whole the values that the gateway joined with commas, since a
// comma may as well be part of one.
func (e *event) header(ctx context.Context) http.Header {
	header := make(http.Header, len(e.Headers)+2)
	for name, value := range e.Headers {
		header.Add(name, value)
	}
	if len(e.Cookies) > 0 {
		header.Set("Cookie", strings.Join(e.Cookies, "; "))
	}
	delete(header, logline.RequestIDHeader)
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		header[logline.RequestIDHeader] = []string{invocation.AwsRequestID}
	}
	return header
}
