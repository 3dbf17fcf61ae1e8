package oauth

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/tapgate-dev/tapgate/shared/call"
)

// Allow does what a user does at an authorize URL, without a browser. It
// returns the callback URL that the provider sends them to.
func Allow(authorizeURL string) (*url.URL, error) {
	client := http.Client{CheckRedirect: call.RefuseRedirect}
	reply, err := client.PostForm(authorizeURL, url.Values{"answer": {"allow"}})
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	callback, err := reply.Location()
	if err != nil {
		return nil, fmt.Errorf("the provider answered %d: %w", reply.StatusCode, err)
	}
	return callback, nil
}
