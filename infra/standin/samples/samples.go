// Package samples makes the sample events in events/ ready to send. A sample
// holds slots where it needs something of a running deployment's:
//
//	{{agent_key}} {{admin_key}} {{user_token}}   a credential
//	{{random}}                                   new text each time
//	{{invoke-card:blocks.0.id}}                  part of the reply to another sample, which is sent first
package samples

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/tapgate-dev/tapgate/shared/auth"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// User is whom the samples act for.
const User = "u_1"

// Sender sends samples to a deployment that has the demo's apps.
type Sender struct {
	Events                              fs.FS // holds <name>.json
	AgentKey, AdminKey, UserTokenSecret string
	Invoke                              func(ctx context.Context, f function.Function, event []byte) (reply []byte, err error)
}

// functionOf finds the function that a sample is for: its name is the
// function's, or starts with that and a hyphen.
func functionOf(name string) (function.Function, error) {
	for _, f := range function.All() {
		if strings.HasPrefix(name+"-", f.Name+"-") {
			return f, nil
		}
	}
	return function.Function{}, fmt.Errorf("the sample %q does not start with a function's name", name)
}

// Send fills the sample's slots, sends it, and returns the function's reply.
func (s Sender) Send(ctx context.Context, name string) ([]byte, error) {
	f, err := functionOf(name)
	if err != nil {
		return nil, err
	}
	sample, err := fs.ReadFile(s.Events, name+".json")
	if err != nil {
		return nil, err
	}
	values := map[string]string{} // a slot that comes twice is one thing
	event, err := slot.Fill(string(sample), func(slot string) (_ string, err error) {
		if _, known := values[slot]; !known {
			values[slot], err = s.value(ctx, slot)
		}
		return values[slot], err
	})
	if err != nil {
		return nil, fmt.Errorf("filling %s.json: %w", name, err)
	}
	return s.Invoke(ctx, f, []byte(event))
}

func (s Sender) value(ctx context.Context, slot string) (string, error) {
	switch slot {
	case "agent_key":
		return s.AgentKey, nil
	case "admin_key":
		return s.AdminKey, nil
	case "user_token":
		return auth.UserToken(s.UserTokenSecret, User, "", time.Hour)
	case "random":
		return rand.Text(), nil
	}
	sample, path, ok := strings.Cut(slot, ":")
	if !ok {
		return "", fmt.Errorf("there is no slot {{%s}}", slot)
	}
	text, err := s.Send(ctx, sample)
	if err != nil {
		return "", err
	}
	var reply events.APIGatewayV2HTTPResponse
	var body any
	if json.Unmarshal(text, &reply) != nil || reply.StatusCode >= http.StatusMultipleChoices || json.Unmarshal([]byte(reply.Body), &body) != nil {
		return "", fmt.Errorf("%s answered %s", sample, text)
	}
	value, _ := At(body, path).(string)
	if value == "" {
		return "", fmt.Errorf("the reply to %s has no %s: %s", sample, path, reply.Body)
	}
	return value, nil
}

// At follows a dotted path through decoded JSON, and on into a URL's query. It
// returns nil where the path leads nowhere.
func At(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		value = child(value, step)
	}
	return value
}

func child(parent any, step string) any {
	switch parent := parent.(type) {
	case map[string]any:
		return parent[step]
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
			return parent[i]
		}
	case string:
		if address, err := url.Parse(parent); err == nil && address.Query().Has(step) {
			return address.Query().Get(step)
		}
	}
	return nil
}
