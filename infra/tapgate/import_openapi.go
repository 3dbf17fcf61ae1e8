package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/tapgate-dev/tapgate/infra/internal/openapi"
)

func (c *importCmd) openAPIOptions(source *url.URL) openapi.Options {
	return openapi.Options{ID: c.ID, Source: source, Server: c.Server, Auth: c.Auth, Only: c.Only}
}

func (c *importCmd) draftFromFile() (text []byte, notes []string, err error) {
	if len(c.Header) > 0 {
		return nil, nil, errors.New("--header is for a URL: say how the API takes its credential with --auth")
	}
	file, err := os.Open(c.Source)
	if err != nil {
		return nil, nil, fmt.Errorf("%w (a URL starts with https://)", err)
	}
	defer file.Close()
	description, err := readDescription(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", c.Source, err)
	}
	return description.Draft(c.openAPIOptions(nil))
}

// fetchDescription also returns the address that answered, to which the API's may be relative.
func fetchDescription(ctx context.Context, address *url.URL, header http.Header) (*openapi.Description, *url.URL, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header = header.Clone()
	if header.Get("Accept") == "" {
		request.Header.Set("Accept", "application/json, application/yaml, */*;q=0.5")
	}
	// Another host would get the headers, and could then be named as the API's.
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != address.Host || next.URL.Scheme != address.Scheme || len(earlier) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	reply, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, nil, failed.Err // without the address, whose query may hold a key
	} else if err != nil {
		return nil, nil, err
	}
	defer reply.Body.Close()
	if target, err := reply.Location(); err == nil && reply.StatusCode/100 == 3 {
		return nil, nil, fmt.Errorf("it redirects to %s: import that address, if you trust it", target.Redacted())
	}
	if reply.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("the server answered %s", reply.Status)
	}
	description, err := readDescription(reply.Body)
	return description, reply.Request.URL, err
}

// readDescription reads one byte past the limit, which is enough to refuse it.
func readDescription(from io.Reader) (*openapi.Description, error) {
	data, err := io.ReadAll(io.LimitReader(from, openapi.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return openapi.Parse(data)
}
