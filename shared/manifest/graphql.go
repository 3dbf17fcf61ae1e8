package manifest

import (
	"net/url"
	"slices"
	"strings"
	"text/scanner"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
)

// GraphQL returns the templates of the GraphQL documents that the request carries: in a
// body's "query", in each of a batch, in the address, or as the whole body. A "query" that
// is only a search's words is not one.
func (h *HTTP) GraphQL() (documents []string) {
	path, query, _ := strings.Cut(h.URL, "?")
	endpoint := strings.ToLower(path[strings.LastIndex(strings.TrimSuffix(path, "/"), "/")+1:])
	named := strings.HasPrefix(endpoint, "graphql") || strings.HasPrefix(endpoint, "gql")
	consider := func(template string, surely bool) {
		if template != "" && (surely || startsAsGraphQL(template)) {
			documents = append(documents, template)
		}
	}
	for parameter := range strings.SplitSeq(query, "&") {
		if value, ok := strings.CutPrefix(parameter, "query="); ok {
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			consider(value, named)
		}
	}
	operations := []jsonval.Value{h.Body}
	if h.Body.Kind() == '[' {
		operations = jsonval.Elements(h.Body)
	}
	for _, operation := range operations {
		consider(jsonval.String(operation), named)
		if document := jsonval.String(jsonval.Get(operation, "query")); document != "" {
			consider(document, named || jsonval.Get(operation, "operationName") != nil)
		}
	}
	return documents
}

func startsAsGraphQL(template string) bool {
	text, _ := slot.Fill(template, func(string) (string, error) { return "x", nil })
	for text = strings.TrimSpace(text); strings.HasPrefix(text, "#"); text = strings.TrimSpace(text) {
		_, text, _ = strings.Cut(text, "\n")
	}
	head, selection, braced := strings.Cut(text, "{")
	if words := strings.FieldsFunc(head, func(r rune) bool { return r <= ' ' || r == '(' }); len(words) > 0 {
		return braced && slices.Contains([]string{"query", "mutation", "subscription", "fragment"}, words[0])
	}
	// A bare selection starts with a field's name, where JSON has a quote and PromQL a comparison.
	selection = strings.TrimSpace(selection)
	after := strings.TrimLeftFunc(selection, func(r rune) bool { return r == '_' || r >= '0' && r <= '9' || r|' ' >= 'a' && r|' ' <= 'z' })
	return braced && after != selection && strings.IndexAny(strings.TrimSpace(after), "=!~") != 0
}

// definesMutation looks at the first word of each definition in a document.
func definesMutation(document string) bool {
	var words scanner.Scanner
	words.Init(strings.NewReader(document))
	words.Mode, words.Error = scanner.ScanIdents|scanner.ScanStrings, func(*scanner.Scanner, string) {}
	depth, first := 0, true
	for token := words.Scan(); token != scanner.EOF; token = words.Scan() {
		switch token {
		case '#':
			for next := words.Next(); next != '\n' && next != scanner.EOF; next = words.Next() {
			}
		case '{':
			depth, first = depth+1, false
		case '}':
			depth, first = depth-1, depth == 1
		case scanner.Ident:
			if first && words.TokenText() == "mutation" {
				return true
			}
			first = false
		}
	}
	return false
}
