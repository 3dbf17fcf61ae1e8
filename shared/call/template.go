package call

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// templateRequest builds an `http` action's request. The template is cut into
// its parts before any slot is filled, so a value cannot become structure.
func templateRequest(ctx context.Context, slots *Slots) (*http.Request, error) {
	template := slots.request.Action.HTTP
	method := strings.ToUpper(cmp.Or(template.Method, http.MethodPost))
	address, err := slots.address(template.URL)
	if err != nil {
		return nil, err
	}
	header, err := slots.Headers(template.Headers)
	if err != nil {
		return nil, err
	}
	if err := slots.checkGraphQL(template); err != nil {
		return nil, err
	}
	body, err := slots.body(method, header)
	if err != nil {
		return nil, err
	}
	if header.Get("Accept") == "" {
		header.Set("Accept", "application/json, */*;q=0.5")
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, errAddress
	}
	if parts, ok := body.(*multipartBody); ok {
		outgoing.ContentLength = parts.size // many servers refuse a chunked upload
	}
	outgoing.Header = header
	return outgoing, nil
}

// checkGraphQL guards a stored manifest that has a slot inside a GraphQL document, which
// a new one cannot have.
func (s *Slots) checkGraphQL(template *manifest.HTTP) error {
	for _, document := range template.GraphQL() {
		for _, name := range slot.Names(document) {
			if value, _ := s.value(slot.Split(name).Name); strings.ContainsAny(plainText(value), "\"\\{}()[]:#@$\r\n") {
				return fmt.Errorf("{{%s}} could rewrite the GraphQL query that it stands in: the manifest must pass it in variables", name)
			}
		}
	}
	return nil
}
