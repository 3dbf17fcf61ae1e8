// Package awsgateway reaches the connections of API Gateway's WebSocket API.
package awsgateway

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/tapgate-dev/tapgate/shared/notify/socket"
)

// Gateway is a socket.Gateway. Each call is one signed request.
type Gateway struct {
	config aws.Config
	base   string
	signer *v4.Signer
}

// New returns the gateway of the stage at a wss:// address.
func New(config aws.Config, socketURL string) *Gateway {
	return &Gateway{config, "http" + strings.TrimPrefix(socketURL, "ws") + "/@connections/", v4.NewSigner()}
}

// Post sends a message.
func (g *Gateway) Post(ctx context.Context, connection string, text []byte) error {
	return g.send(ctx, http.MethodPost, connection, text)
}

// HangUp closes a connection.
func (g *Gateway) HangUp(ctx context.Context, connection string) error {
	return g.send(ctx, http.MethodDelete, connection, nil)
}

func (g *Gateway) send(ctx context.Context, method, connection string, body []byte) error {
	// An id ends in "=", which goes escaped, as AWS's own clients send and sign it.
	request, err := http.NewRequestWithContext(ctx, method, g.base+httpbinding.EscapePath(connection, true), bytes.NewReader(body))
	if err != nil {
		return err
	}
	credentials, err := g.config.Credentials.Retrieve(ctx)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(body)
	if err := g.signer.SignHTTP(ctx, credentials, request, hex.EncodeToString(sum[:]), "execute-api", g.config.Region, time.Now()); err != nil {
		return err
	}
	response, err := g.config.HTTPClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection can be used again
	switch {
	case response.StatusCode == http.StatusGone:
		return socket.ErrGone
	case response.StatusCode/100 != 2:
		return fmt.Errorf("the gateway answered %d %s", response.StatusCode, response.Header.Get("X-Amzn-Errortype"))
	}
	return nil
}
