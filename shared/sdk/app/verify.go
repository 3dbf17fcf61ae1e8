package app

import (
	"errors"
	"io"
	"net/http"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// maxBodyBytes is room for the largest arguments and the largest preview.
const maxBodyBytes = 4 << 20

// Secrets returns the signing secrets (whsec_…) that are accepted now.
type Secrets func() []string

// Secret accepts one fixed secret. That is enough for a rotation, during which
// Tapgate signs with both the old and the new.
func Secret(secret string) Secrets { return func() []string { return []string{secret} } }

// Verify reads a request's body, and checks that Tapgate signed it in the last five
// minutes. Its error is a *Refusal, never with status 401, which Tapgate would take
// to mean that the user's access token is bad.
func Verify(r *http.Request, secrets Secrets) ([]byte, error) {
	if r.Method != http.MethodPost {
		return nil, &Refusal{Status: http.StatusMethodNotAllowed, Message: "calls are POSTed"}
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	if err != nil {
		return nil, Refuse("the call could not be read: %v", err)
	}
	return body, checkSignature(body, r.Header, secrets)
}

func checkSignature(body []byte, header http.Header, secrets Secrets) error {
	reason := "the app's signing secret is missing or malformed"
	for _, secret := range secrets() {
		verifier, err := standardwebhooks.NewWebhook(strings.TrimSpace(secret))
		if err != nil {
			continue
		}
		switch err := verifier.Verify(body, header); {
		case err == nil:
			return nil
		case errors.Is(err, standardwebhooks.ErrMessageTooOld), errors.Is(err, standardwebhooks.ErrMessageTooNew):
			reason = "the call's time is over five minutes from the app's clock"
		default:
			reason = "the call is not signed with the app's secret"
		}
	}
	return &Refusal{Status: http.StatusForbidden, Message: reason}
}

// ReadHeader sets Key and AccessToken from a verified request. The key is taken
// from Webhook-Id, which the signature covers.
func (c *Call) ReadHeader(header http.Header) {
	c.Key = header.Get(standardwebhooks.HeaderWebhookID)
	if token, ok := strings.CutPrefix(header.Get("Authorization"), "Bearer "); ok {
		c.AccessToken = token
	}
}
