package api

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/tapgate-dev/tapgate/shared/problem"
)

// checkQuery refuses a query of which URL.Query and Get would silently drop a part.
// A dropped filter would return more than the caller asked for.
func checkQuery(query string) error {
	seen := map[string]bool{}
	for pair := range strings.SplitSeq(query, "&") {
		parsed, err := url.ParseQuery(pair)
		if err != nil {
			name, _, _ := strings.Cut(pair, "=")
			return problem.New(problem.InvalidRequest, "the query parameter %.64q is malformed: %v", name, err)
		}
		for name, values := range parsed {
			switch {
			case seen[name]:
				return problem.New(problem.InvalidRequest, "the query parameter %.64q is repeated", name)
			case !utf8.ValidString(name) || !utf8.ValidString(values[0]):
				return problem.New(problem.InvalidRequest, "the query parameter %.64q is not UTF-8 text", name)
			}
			seen[name] = true
		}
	}
	if _, err := url.ParseQuery(query); err != nil { // it has too many parameters
		return problem.New(problem.InvalidRequest, "the query is malformed: %v", err)
	}
	return nil
}
