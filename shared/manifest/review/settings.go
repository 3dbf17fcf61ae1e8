package review

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
)

// connections looks at how the app itself is reached.
func (r reviewer) connections() {
	if len(r.app.Actions) == 0 {
		r.report(Warning, NoEffect, "/actions", "the app has no actions")
	}
	r.address("/icon", r.app.Icon)
	r.address("/url", r.app.URL)
	if r.app.MCP != nil {
		r.address("/mcp/url", r.app.MCP.URL)
		r.headers("/mcp/headers", r.app.MCP.Headers)
	}
	for _, key := range slices.Sorted(maps.Keys(r.app.Accounts)) {
		at, account := phrase.Pointer("accounts", key), r.app.Accounts[key]
		r.address(at+"/authorizeUrl", account.AuthorizeURL)
		r.address(at+"/tokenUrl", account.TokenURL)
		r.secret(at+"/clientSecret", account.ClientSecret)
	}
}

// settings looks for keys of an action that do not do what they seem to.
func (r reviewer) settings() {
	if r.HTTP != nil {
		r.address("/http/url", r.HTTP.URL)
		r.headers("/http/headers", r.HTTP.Headers)
	}
	if r.ConfirmIf != nil && (r.Confirm != nil || r.Risk == manifest.Destructive || r.Risk == manifest.Write && r.Undo == nil) {
		r.report(Warning, NoEffect, "/confirmIf", "%s always asks, so confirmIf decides nothing", r.ID)
	}
	if r.Undo != nil && r.Risk == manifest.Read {
		r.report(Warning, NoEffect, "/undo", "%s is a read, so there should be nothing to undo", r.ID)
	}
	r.keywords("/input", r.Input, false)
	r.keywords("/confirmIf", r.ConfirmIf, true)
}

func (r reviewer) address(at, address string) {
	if strings.HasPrefix(strings.ToLower(address), "http://") {
		r.report(Warning, PlainHTTP, at, "plain HTTP works only under tapgate dev")
	}
}

func (r reviewer) headers(at string, headers map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if NamesCredential(name) {
			r.secret(at+phrase.Pointer(name), headers[name])
		}
	}
}

// NamesCredential reports whether a header or a parameter of that name is likely to hold one.
func NamesCredential(name string) bool {
	return slices.ContainsFunc(words(name), vocabulary(" authorization auth key apikey token secret password cookie ").has)
}

func (r reviewer) secret(at, value string) {
	if value != "" && !strings.Contains(value, "{{") {
		r.report(Warning, PlainSecret, at, "this would be stored as written, where every admin can read it: use {{secret.NAME}}")
	}
}

const (
	holdsSchema vocabulary = " not if then else items additionalItems unevaluatedItems contains propertyNames" +
		" additionalProperties unevaluatedProperties contentSchema "
	holdsSchemas vocabulary = " properties patternProperties dependentSchemas dependencies $defs definitions" +
		" allOf anyOf oneOf prefixItems "
	holdsValue vocabulary = " type enum const format pattern required dependentRequired multipleOf" +
		" minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems uniqueItems" +
		" minContains maxContains minProperties maxProperties contentEncoding contentMediaType" +
		" title description default examples example deprecated readOnly writeOnly" +
		" $schema $id id $ref $anchor $comment nullable discriminator enumNames "
	keywords = holdsSchema + holdsSchemas + holdsValue
)

// keywords looks for misspelt ones, which JSON Schema ignores. Servers have
// keywords of their own, so in an input only a near miss is reported.
func (r reviewer) keywords(at string, schema jsonval.Value, anyUnknown bool) {
	for name, value := range jsonval.Members(schema) {
		at := at + phrase.Pointer(name)
		switch {
		case schema.Kind() != '{':
		case holdsSchemas.has(name) || holdsSchema.has(name) && value.Kind() == '[':
			for key, inner := range jsonval.Members(value) {
				r.keywords(at+phrase.Pointer(key), inner, anyUnknown)
			}
		case holdsSchema.has(name):
			r.keywords(at, value, anyUnknown)
		case !keywords.has(name) && !strings.HasPrefix(name, "x-"):
			if hint := phrase.DidYouMean(name, strings.Fields(string(keywords))); hint != "" || anyUnknown {
				r.report(Warning, Keyword, at, "%s is not a JSON Schema keyword, so it is ignored%s", phrase.Quote(name), hint)
			}
		}
	}
}
