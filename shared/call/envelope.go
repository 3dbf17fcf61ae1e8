package call

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// The envelopes in which common APIs say, under a 2xx, that a call failed.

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
	status := jsonval.String(e.members["status"])
	statusIsError := status == "error" || status == "fail"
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
	case statusIsError && e.onlyDescribesAnError, status == "fail" && e.onlyJSend:
		return failed, body
	case e.has("errors") && !e.onlyGraphQL, (e.has("error") || statusIsError) && !e.has("id"):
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
		case inner.flag() == 'f':
			return failed, payload
		case !inner.has("userErrors") && !inner.has("errors"):
			return succeeded, nil
		case inner.holdsRecord:
			return partlyFailed, payload
		default:
			return failed, payload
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

// failureMembers are those by which an envelope says that its call failed.
var failureMembers = []string{"ok", "success", "error", "errors", "userErrors", "status"}

// errorDetails are the members that describe an error, and are no sign of a result.
var errorDetails = []string{
	"error", "error_description", "error_code", "message", "code", "status", "detail", "details", "request_id", "requestId", "timestamp",
}

// envelope is the members of an object that can speak of its call.
type envelope struct {
	members                                      map[string]jsonval.Value
	onlyGraphQL, onlyJSend, onlyDescribesAnError bool
	holdsRecord                                  bool // an object, beside any errors
}

func envelopeOf(object jsonval.Value) envelope {
	e := envelope{members: map[string]jsonval.Value{}, onlyGraphQL: true, onlyJSend: true, onlyDescribesAnError: true}
	if object.Kind() != '{' {
		return e
	}
	for name, value := range jsonval.Members(object) {
		saysFailure := slices.Contains(failureMembers, name)
		if saysFailure || slices.Contains([]string{"jsonrpc", "result", "data", "id"}, name) {
			e.members[name] = value
		}
		e.onlyGraphQL = e.onlyGraphQL && slices.Contains([]string{"data", "errors", "extensions"}, name)
		e.onlyJSend = e.onlyJSend && slices.Contains([]string{"status", "data", "message"}, name)
		e.onlyDescribesAnError = e.onlyDescribesAnError && (slices.Contains(errorDetails, name) || value.Kind() == 'n')
		e.holdsRecord = e.holdsRecord || !saysFailure && value.Kind() == '{' && !isEmpty(value)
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
