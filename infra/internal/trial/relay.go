package trial

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// A relay stands between the gate and the app, so that what is shown is what was sent.
// It passes each request on at most once, with the gate's own client.
type relay struct {
	report  *report
	signing string // the app's own secret, since the trial's server has made up another
	network http.RoundTripper
	origins map[string]string // the relay's, for each of the app's
	servers []*http.Server
}

func newRelay(report *report, secrets map[string]string, signing string) *relay {
	report.secrets = slices.Collect(maps.Values(secrets))
	return &relay{report: report, signing: signing, network: call.NewClient(true).Transport, origins: map[string]string{}}
}

// divert points each of the app's addresses at the relay.
func (r *relay) divert(ctx context.Context, app *manifest.App) error {
	addresses := []*string{&app.URL}
	if app.MCP != nil {
		addresses = append(addresses, &app.MCP.URL)
	}
	for _, action := range app.Actions {
		if action.HTTP != nil {
			addresses = append(addresses, &action.HTTP.URL)
		}
	}
	for _, address := range addresses {
		scheme, rest, isSet := strings.Cut(*address, "://")
		if !isSet {
			continue
		}
		host := rest[:strings.IndexAny(rest+"/", "/?")]
		own, err := r.listenFor(ctx, &url.URL{Scheme: strings.ToLower(scheme), Host: host})
		if err != nil {
			return err
		}
		*address = own + rest[len(host):]
	}
	return nil
}

func (r *relay) listenFor(ctx context.Context, origin *url.URL) (string, error) {
	if own, has := r.origins[origin.String()]; has {
		return own, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: &httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.Host, p.Out.URL.RawQuery = origin.Scheme, origin.Host, "", p.In.URL.RawQuery
		},
		Transport: r, FlushInterval: -1, ErrorHandler: answerFailure,
	}}
	go func() { _ = server.Serve(listener) }() // it ends only on close
	r.servers, r.origins[origin.String()] = append(r.servers, server), "http://"+listener.Addr().String()
	return r.origins[origin.String()], nil
}

// RoundTrip shows a request, sends it, and shows how it ended.
func (r *relay) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, errors.Join(call.ErrNotSent, err)
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if id := request.Header.Get("Webhook-Id"); id != "" && r.signing != "" {
		if err := call.Sign(request.Header, id, time.Now(), body, []string{r.signing}); err != nil {
			r.report.line("%s: %v", signingVariable, err)
			return nil, errors.Join(call.ErrNotSent, err)
		}
	}
	r.report.request(request, body)
	response, err := r.network.RoundTrip(request)
	if err != nil {
		r.report.line("< %s", call.NoReply("The app", err).Error)
		return nil, err
	}
	r.report.line("< %s", response.Status)
	r.report.lastStatus.Store(int32(response.StatusCode))
	return response, nil
}

// answerFailure keeps the gate's outcome true: failed if nothing left, and otherwise unknown.
func answerFailure(w http.ResponseWriter, _ *http.Request, err error) {
	if !errors.Is(err, call.ErrNotSent) {
		panic(http.ErrAbortHandler) // net/http's way to cut the connection
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusFailedDependency)
	w.Write(jsonval.Of(map[string]string{"error": call.NoReply("It", err).Error}))
}

func (r *relay) close() (err error) {
	for _, server := range r.servers {
		err = errors.Join(err, server.Close())
	}
	return err
}
