package call

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

// An API that was not written for Tapgate may answer 2xx and say in the body that
// nothing happened, and a proxy in front of any app may answer with its sign-in page.

// verdict is what the body of a 2xx says of the call. The values are in order of severity.
type verdict int

const (
	succeeded verdict = iota
	partlyFailed
	mayHaveFailed
	failed
)

// judgeSuccess holds a done outcome to what its body says.
func judgeSuccess(request *Request, response *http.Response, done Outcome) Outcome {
	app, template := request.App.Name, request.Action.HTTP
	writes := request.Undo || request.Action.Risk != manifest.Read
	unknown := func(why string) Outcome {
		return Outcome{Status: Unknown, Code: invocation.AppError, Error: app + " " + why, Result: done.Result}
	}
	switch {
	case writes && isWebPage(done.Result, response.Header) && !asksForHTML(template):
		return Outcome{Status: Unknown, Code: invocation.AppError, Error: app + " answered with a web page, such as a sign-in page, and not with a result"}
	case template == nil:
		return done
	case writes && done.Error == cutShort:
		return unknown("answered, but its reply was cut short")
	}

	body := objectOrList(done.Result)
	var said verdict
	var reason jsonval.Value
	switch {
	case len(template.FailIf) == 0 && response.StatusCode == http.StatusMultiStatus:
		said = partlyFailed
	case len(template.FailIf) == 0:
		said, reason = judgeBody(body, writes && len(template.GraphQL()) > 0)
	case body.Kind() == '{':
		if fails, decided := arguments.Matches(template.FailIf, body); !decided {
			return unknown("sent a reply that could not be checked against failIf")
		} else if fails {
			said, reason = failed, body
		}
	}
	if said == succeeded || said == partlyFailed && !writes {
		return done
	}
	outcome := refusal(reason, app+" reported a failure")
	if said != failed {
		return unknown(strings.TrimSuffix("reported an error, and may have done some of it: "+statedError(reason), ": "))
	}
	outcome.Result, outcome.Unauthorized = done.Result, slices.Contains(tokenErrors, outcome.Error)
	return outcome
}

// tokenErrors are how Slack says, under a 200, what others say with a 401.
var tokenErrors = []string{"invalid_auth", "token_expired", "token_revoked"}

func isWebPage(result jsonval.Value, header http.Header) bool {
	text := strings.TrimSpace(jsonval.String(result))
	declared := strings.Contains(strings.ToLower(header.Get("Content-Type")), "html")
	return strings.HasPrefix(text, "<") && (declared || strings.HasPrefix(http.DetectContentType([]byte(text)), "text/html"))
}

func asksForHTML(template *manifest.HTTP) bool {
	if template != nil {
		for name, value := range template.Headers {
			if strings.EqualFold(name, "Accept") && strings.Contains(value, "text/html") {
				return true
			}
		}
	}
	return false
}

// objectOrList looks inside a result that is kept as text because it repeats a key.
func objectOrList(result jsonval.Value) jsonval.Value {
	if text := jsonval.Value(jsonval.String(result)); text.IsValid(jsontext.AllowDuplicateNames(true)) {
		return text
	}
	return result
}

// judgeBody reads the usual envelopes. reason is the part that says why.
func judgeBody(body jsonval.Value, isMutation bool) (said verdict, reason jsonval.Value) {
	if body.Kind() == '[' {
		first := jsonval.Get(body, "0")
		if !isMutation && jsonval.Get(first, "jsonrpc") == nil { // a list of records, and no batch
			return succeeded, nil
		}
		return judgeParts(body, func(part jsonval.Value) (verdict, jsonval.Value) { return judgeBody(part, isMutation) })
	}
	e := envelopeOf(body)
	switch errorText := jsonval.String(e.members["error"]); {
	case e.flag() == 'f' && (errorText == "internal_error" || errorText == "fatal_error"): // Slack: "some aspect of the operation" may have succeeded
		return mayHaveFailed, body
	case e.flag() == 'f':
		return failed, body
	case e.flag() == 't':
		return succeeded, nil
	case e.has("error") && (e.has("jsonrpc") || e.members["result"].Kind() == 'n' || e.onlyDescribesAnError):
		if string(jsonval.Get(e.members["error"], "code")) == "-32603" { // JSON-RPC's internal error is its 500
			return mayHaveFailed, body
		}
		return failed, body
	case e.onlyDescribesAnError && slices.Contains([]string{"error", "fail"}, jsonval.String(e.members["status"])):
		return failed, body
	case e.has("errors") && !e.onlyGraphQL:
		return partlyFailed, body
	case !e.has("errors") && !isMutation:
		return succeeded, nil
	}
	return judgeGraphQL(e, body)
}

// judgeGraphQL goes by each field of data. A mutation's own payload can refuse too, as
// Shopify's userErrors and Linear's success do.
func judgeGraphQL(e envelope, body jsonval.Value) (said verdict, reason jsonval.Value) {
	hasErrors := e.has("errors")
	if hasErrors && !e.has("data") {
		return failed, body
	}
	said, reason = judgeParts(e.members["data"], func(payload jsonval.Value) (verdict, jsonval.Value) {
		switch inner := envelopeOf(payload); {
		case payload.Kind() == 'n' && hasErrors:
			return failed, body
		case inner.flag() == 'f' || inner.has("userErrors") || inner.has("errors"):
			return failed, payload
		default:
			return succeeded, nil
		}
	})
	if hasErrors && said == succeeded {
		return partlyFailed, body
	}
	return said, reason
}

// judgeParts is failed only if every part is.
func judgeParts(whole jsonval.Value, judge func(jsonval.Value) (verdict, jsonval.Value)) (said verdict, reason jsonval.Value) {
	least := failed
	for _, part := range jsonval.Members(whole) {
		one, why := judge(part)
		if least = min(least, one); one > said {
			said, reason = one, why
		}
	}
	if said == failed && least != failed {
		said = partlyFailed
	}
	return said, reason
}

// envelope is the members of an object that can speak of its call.
type envelope struct {
	members                           map[string]jsonval.Value
	onlyGraphQL, onlyDescribesAnError bool
}

func envelopeOf(object jsonval.Value) envelope {
	e := envelope{members: map[string]jsonval.Value{}, onlyGraphQL: true, onlyDescribesAnError: true}
	if object.Kind() != '{' {
		return e
	}
	for name, value := range jsonval.Members(object) {
		switch name {
		case "ok", "success", "error", "errors", "userErrors", "jsonrpc", "result", "status", "data":
			e.members[name] = value
		}
		e.onlyGraphQL = e.onlyGraphQL && slices.Contains([]string{"data", "errors", "extensions"}, name)
		e.onlyDescribesAnError = e.onlyDescribesAnError &&
			slices.Contains([]string{"error", "error_description", "error_code", "message", "code", "status"}, name)
	}
	return e
}

// flag is the kind of "ok" or "success": 't', 'f', or neither.
func (e envelope) flag() jsontext.Kind {
	if e.members["ok"].Kind() == 'f' || e.members["success"].Kind() == 'f' {
		return 'f'
	}
	return cmp.Or(e.members["ok"].Kind(), e.members["success"].Kind())
}

// has reports whether the member holds anything.
func (e envelope) has(name string) bool {
	value := e.members[name]
	return !isEmpty(value) && value.Kind() != 'f' && string(value) != "0"
}
