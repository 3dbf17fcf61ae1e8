package source

import (
	"mime"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/text"
)

func (l *loader) checkHTTP(e entry) {
	at, request := e.at.in("http"), e.HTTP
	allowed := slots{args: e.args, preview: e.Preview != "", secrets: true, user: true, formats: []slot.Format{slot.CSV, slot.JSON}}

	request.Method = strings.ToUpper(request.Method)
	if l.require(at.in("method"), request.Method) {
		l.checkChoice(at.in("method"), request.Method, "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
	}
	l.checkSlots(at.in("url"), request.URL, allowed)
	l.checkURLTemplate(at.in("url"), request.URL)
	l.checkHeaders(at.in("headers"), request.Headers, func(name string) string {
		if name == "authorization" && e.Account != "" {
			return "it carries the token of the account " + phrase.Quote(e.Account)
		}
		return reserved(name)
	}, allowed)
	if !jsonval.Absent(request.Body) && (request.Method == "GET" || request.Method == "HEAD") {
		l.fault(at.in("body"), "cannot go with %s: put the arguments in the url's query", request.Method)
	}
	l.checkBody(at.in("body"), request.Body, allowed)
	l.checkEncoding(at, request)
	if method := request.Changing(); method != "" && e.Risk == manifest.Read {
		l.fault(e.at.in("risk"), "cannot be read, which runs with no card, because %s changes things: make it a write, or destructive", method)
	}
	for _, document := range request.GraphQL() {
		if names := slot.Names(document); len(names) > 0 {
			l.fault(at, `its GraphQL query holds {{%s}}, whose value could rewrite the query: declare a $variable there, and put the slot in "variables"`, text.Clip(names[0], 64))
		}
	}
	l.checkFailIf(at.in("failIf"), request)
	l.checkForModel(at, request)
}

const maxPicks, maxReplyHeaders = 100, 10

// checkForModel checks what the model is to be given of a reply.
func (l *loader) checkForModel(at place, request *manifest.HTTP) {
	if len(request.Pick) > maxPicks || len(request.ReplyHeaders) > maxReplyHeaders {
		l.fault(at, "can have at most %d pointers in pick, and %d replyHeaders", maxPicks, maxReplyHeaders)
		return
	}
	for i, pointer := range request.Pick {
		if pointer == "" || !jsontext.Pointer(pointer).IsValid() || len(slot.Names(pointer)) > 0 {
			l.fault(at.in("pick", strconv.Itoa(i)), "must be a JSON Pointer into the reply, such as /items/*/id")
		}
	}
	for i, name := range request.ReplyHeaders {
		if at := at.in("replyHeaders", strconv.Itoa(i)); !isHeaderName(name) {
			l.fault(at, "%s is not a header's name", phrase.Quote(name))
		} else if strings.EqualFold(name, "Set-Cookie") {
			l.fault(at, "Set-Cookie holds credentials, which the model may not have")
		}
	}
}

func isHeaderName(name string) bool {
	return spelt(name, letters+digits+"!#$%&'*+-.^_`|~", maxKeyBytes)
}

// checkFailIf refuses a condition that would take a success for a failure, after which
// the action would be run again.
func (l *loader) checkFailIf(at place, request *manifest.HTTP) {
	if listed := l.checkSchema(at, request.FailIf).Names; len(listed) > 0 {
		if fails, _ := arguments.Matches(request.FailIf, jsonval.Value("{}")); fails {
			l.fault(at, "would also match a reply that has no %s: add required", phrase.Quote(listed[0]))
		}
	}
}

// checkURLTemplate makes sure that nothing the model writes can choose the
// server to which a request, and its secrets, go.
func (l *loader) checkURLTemplate(at place, template string) {
	if parts := slot.Parse(template); slices.ContainsFunc(parts, func(p slot.Part) bool { return p.Slot }) {
		_, afterScheme, _ := strings.Cut(parts[0].Text, "://")
		if parts[0].Slot || !strings.ContainsAny(afterScheme, "/?") {
			l.fault(at, "its scheme and host must be literal: a slot can come only after the / that ends the host")
		}
	}
	sample, _ := slot.Fill(template, func(string) (string, error) { return "x", nil })
	l.checkAddress(at, sample)
	path, _, _ := strings.Cut(sample, "?")
	for segment := range strings.SplitSeq(path, "/") {
		if dots := manifest.DotSegment(segment); dots != "" {
			l.fault(at, "its path cannot hold %q: write the path out", dots)
		}
	}
}

func (l *loader) checkBody(at place, body jsonval.Value, allowed slots) {
	if body.Kind() == '"' {
		l.checkSlots(at, jsonval.String(body), allowed)
	}
	for name, value := range jsonval.Members(body) {
		if len(slot.Names(name)) > 0 {
			l.fault(at.in(name), "a key cannot hold a slot")
		}
		l.checkBody(at.in(name), value, allowed)
	}
}

// checkEncoding refuses a body that cannot be sent as its Content-Type says.
func (l *loader) checkEncoding(at place, request *manifest.HTTP) {
	for name, contentType := range request.Headers {
		if !strings.EqualFold(name, "Content-Type") {
			continue
		}
		_, parameters, _ := mime.ParseMediaType(contentType)
		switch encoding, charset := manifest.EncodingOf(contentType, request.Body), parameters["charset"]; {
		case encoding == manifest.Multipart && !jsonval.Absent(request.Body) && request.Body.Kind() != '{':
			l.fault(at.in("body"), "must be an object, whose members are the parts of the multipart form")
		case encoding == manifest.Text && charset != "" && !strings.EqualFold(charset, "utf-8"):
			l.fault(at.in("headers", name), "its charset must be utf-8, in which text is sent")
		}
	}
}

// checkHeaders takes a function that gives the reason why a lower-case name is
// reserved, or "".
func (l *loader) checkHeaders(at place, headers map[string]string, reserved func(string) string, allowed slots) {
	seen := map[string]string{}
	for _, name := range sortedKeys(headers) {
		at, folded := at.in(name), strings.ToLower(name)
		headers[name] = strings.TrimSpace(headers[name])
		switch value := headers[name]; {
		case !isHeaderName(name):
			l.fault(at, "%s is not a header's name", phrase.Quote(name))
		case reserved(folded) != "":
			l.fault(at, "the header %s cannot be set: %s", name, reserved(folded))
		case seen[folded] != "":
			l.fault(at, "is the same header as %s", seen[folded])
		case manifest.BreaksHeader(value):
			l.fault(at, "cannot hold a line break or a control character")
		case manifest.IsMethodOverride(name) && len(slot.Names(value)) > 0:
			l.fault(at, "cannot hold a slot, which would let the model choose the method")
		default:
			l.checkSlots(at, value, allowed)
		}
		seen[folded] = name
	}
}

func reserved(name string) string {
	switch name {
	case "idempotency-key":
		return "Tapgate sets it, so that the app can run a call only once"
	case "host", "content-length", "transfer-encoding", "content-encoding", "accept-encoding",
		"connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "trailer", "upgrade", "expect":
		return "it belongs to the connection"
	default:
		return ""
	}
}

func reservedForMCP(name string) string {
	switch {
	case name == "content-type" || name == "accept" || name == "last-event-id" || strings.HasPrefix(name, "mcp-"):
		return "MCP sets it"
	case name == "webhook-id" || name == "webhook-timestamp" || name == "webhook-signature":
		return "Tapgate signs the call with it"
	default:
		return reserved(name)
	}
}
