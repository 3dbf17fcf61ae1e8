package agent_test

import (
	"io"
	"net/http"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

type reply struct {
	status           int
	retryAfter, body string
}

var (
	done    = reply{200, "", `{"id": "inv_1", "state": "done"}`}
	waiting = reply{200, "", `{"id": "inv_1", "state": "waiting"}`}
	outage  = reply{503, "", `{"code": "unavailable"}`}
	silence = reply{}
)

// script is a transport that returns its replies in order, and then repeats the
// last one. It opens no connection.
type script struct {
	replies []reply
	sent    []string
}

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	next := s.replies[min(len(s.sent), len(s.replies)-1)]
	s.sent = append(s.sent, r.Header.Get("Idempotency-Key")+r.URL.RawQuery+string(must(io.ReadAll(r.Body))))
	if next == silence {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	header := http.Header{"Retry-After": {next.retryAfter}, "Location": {"/elsewhere"}}
	return &http.Response{StatusCode: next.status, Header: header, Body: io.NopCloser(strings.NewReader(next.body))}, nil
}

func scripted(replies ...reply) (*agent.Client, *script) {
	s := &script{replies: replies}
	return must(agent.New(agent.Config{URL: "http://127.0.0.1:9", Key: "tg_agent_x", Transport: s})), s
}
