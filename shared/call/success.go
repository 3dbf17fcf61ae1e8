package call

import (
	"io"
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
	writes := request.writes()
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
		said, reason = judgeEnvelope(request, response, body, writes)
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

// judgeEnvelope is judgeBody, but says failed only where the body surely speaks of this
// call and nothing can have run. After a false "failed" the action would be sent again.
func judgeEnvelope(request *Request, response *http.Response, body jsonval.Value, writes bool) (said verdict, reason jsonval.Value) {
	isMutation := writes && len(request.Action.HTTP.GraphQL()) > 0
	if said, reason = judgeBody(body, isMutation); said == succeeded {
		return said, nil
	}
	e := envelopeOf(body)
	isRecord := response.StatusCode == http.StatusCreated || e.has("id") && !e.has("jsonrpc") && e.members["result"] == nil
	own, echoes := withoutEchoes(body, request.Args, sentBody(response.Request))
	switch {
	case echoes && isRecord:
		said, reason = judgeBody(own, isMutation)
		return min(said, partlyFailed), reason
	case echoes || isRecord:
		return partlyFailed, reason
	case said == failed && writes && failedPartWay(body):
		return mayHaveFailed, reason
	}
	return said, reason
}

// withoutEchoes takes out the members of an envelope that the request held too, at any
// depth. The model may have chosen them.
func withoutEchoes(body jsonval.Value, sent ...jsonval.Value) (own jsonval.Value, echoes bool) {
	own = jsonval.Where(body, func(name string, value jsonval.Value) bool {
		isIt := func(key string, member jsonval.Value) bool { return key == name && jsonval.Same(member, value) }
		echoed := slices.Contains(failureMembers, name) && slices.ContainsFunc(sent, func(in jsonval.Value) bool { return holdsAtAnyDepth(in, isIt) })
		echoes = echoes || echoed
		return !echoed
	})
	return own, echoes
}

// sentBody is the request's body if that is JSON.
func sentBody(request *http.Request) jsonval.Value {
	if request.GetBody == nil {
		return nil
	}
	reader, _ := request.GetBody() // of bytes in memory
	body, _ := io.ReadAll(reader)
	return valueOf(body)
}

// failedPartWay reports whether a GraphQL error came after its mutation had begun. One in a
// field of the payload makes the whole payload null, though the mutation is complete.
func failedPartWay(body jsonval.Value) bool {
	if body.Kind() == '[' {
		return slices.ContainsFunc(jsonval.Elements(body), failedPartWay)
	}
	return slices.ContainsFunc(jsonval.Elements(jsonval.Get(body, "errors")), func(one jsonval.Value) bool {
		code := jsonval.Text(jsonval.Get(one, "extensions", "code")) + jsonval.Text(jsonval.Get(one, "extensions", "classification"))
		return len(jsonval.Elements(jsonval.Get(one, "path"))) > 1 || strings.Contains(strings.ToUpper(code), "INTERNAL")
	})
}
