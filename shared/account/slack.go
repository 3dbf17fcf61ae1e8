package account

import (
	"bytes"
	"io"
	"net/http"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// maxTokenReplyBytes is as much as the OAuth library reads.
const maxTokenReplyBytes = 1 << 20

// userTokenTransport rewrites a token reply in Slack's shape into the standard one. Slack puts the
// user's token under authed_user, and the OAuth library refuses a reply with none at the top.
type userTokenTransport struct{ network http.RoundTripper }

func (t userTokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.network.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxTokenReplyBytes))
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	body = liftUserToken(body)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}

// liftUserToken replaces all of a bot's token, so that its refresh token is never paired with the user's.
func liftUserToken(reply jsonval.Value) jsonval.Value {
	user := jsonval.Get(reply, "authed_user")
	if jsonval.String(jsonval.Get(user, "access_token")) == "" {
		return reply
	}
	for _, name := range []string{"access_token", "refresh_token", "expires_in"} {
		reply = jsonval.With(reply, name, jsonval.Get(user, name))
	}
	return reply
}
