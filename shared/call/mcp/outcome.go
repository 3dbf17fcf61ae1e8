package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate-dev/tapgate/shared/call"
	"github.com/tapgate-dev/tapgate/shared/invocation"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// notSentOutcome is the outcome of any failure before the tool was called.
func (t *transport) notSentOutcome(ctx context.Context) call.Outcome {
	outcome := call.Outcome{Error: t.app + " did not answer as an MCP server of a revision that Tapgate speaks"}
	switch last := t.endRequest(); {
	case last.response == nil && t.sizeError() != "":
		outcome.Error = t.sizeError()
	case ctx.Err() != nil:
		outcome = call.NoReply(t.app, context.Cause(ctx))
	case last.httpFailure != nil:
		outcome = *last.httpFailure
	case last.response != nil && last.response.Error != nil:
		outcome.Error = t.app + " refused: " + last.response.Error.Error()
	}
	// No tool call was sent, so an error that would make one unknown is safe to retry.
	outcome.Retryable = outcome.Retryable || outcome.Status == call.Unknown
	outcome.Status, outcome.Code = call.Failed, invocation.Unreachable
	return outcome
}

// sizeError describes the size limit that the server exceeded, or is "".
func (t *transport) sizeError() string {
	switch {
	case t.overflowed.Load():
		return t.app + " answered with over 16 MB, which is too much to read"
	case t.dropped.Load():
		return fmt.Sprintf("%s sent a tool's schema or another message of over %d KB, which is too much to read", t.app, maxDecodedBytes>>10)
	default:
		return ""
	}
}

// toolOutcome judges by what was sent and received. It uses the SDK's error only if no
// response came, because the SDK also rejects a good result with a newer kind of content.
func (t *transport) toolOutcome(err error, resumed bool) call.Outcome {
	var outcome call.Outcome
	switch last := t.endRequest(); {
	case last.method != methodCall:
		return call.NoReply(t.app, errors.Join(call.ErrNotSent, err))
	case last.httpFailure != nil:
		outcome = *last.httpFailure
	case last.response == nil && t.sizeError() != "":
		return call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: t.sizeError()}
	case last.response == nil:
		return call.NoReply(t.app, err)
	case last.response.Error != nil:
		outcome = errorOutcome(t.app, last.response.Error)
	default:
		return resultOutcome(t.app, jsonval.Value(last.response.Result))
	}
	if resumed && outcome.Status == call.Failed && !outcome.Unauthorized && !outcome.Retryable {
		outcome.Code = invocation.AppError
		outcome.Error = t.app + " did not take the answer, which may have come too late: " + outcome.Error
	}
	return outcome
}

// errorOutcome treats a JSON-RPC error that blames the request as a failure, like a 4xx.
// After any other error the outcome is unknown, because the tool may have started.
func errorOutcome(app string, err error) call.Outcome {
	outcome := call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: app + " answered with an error"}
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return outcome
	}
	if refusal.Message != "" {
		outcome.Code, outcome.Error = invocation.Refused, refusal.Message
	}
	switch refusal.Code {
	case jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
		sdk.CodeHeaderMismatch, sdk.CodeMissingRequiredClientCapabilities, sdk.CodeUnsupportedProtocolVersion:
		outcome.Status = call.Failed
	case sdk.CodeURLElicitationRequired:
		outcome.Status = call.Failed
		if pages := requiredPages(jsonval.Value(refusal.Data)); len(pages) > 0 {
			return call.Outcome{Status: call.Asking, Questions: pages, State: callAfresh}
		}
	}
	return outcome
}

func resultOutcome(app string, result jsonval.Value) call.Outcome {
	if result.Kind() != '{' {
		return call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: app + " answered with something that is not a tool result"}
	}
	// The fields that only the 2026 revision has are left out, so a result is the same on every revision.
	var kept []jsonval.Member
	fields := map[string]jsonval.Value{}
	_ = result.Format(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for name, value := range jsonval.Members(result) {
		fields[name] = value
		if name == "_meta" {
			value = jsonval.With(value, sdk.MetaKeyServerInfo, nil)
		}
		if name != "resultType" && (name != "_meta" || string(value) != "{}") {
			kept = append(kept, jsonval.Member{Name: name, Value: value})
		}
	}
	finished := func() call.Outcome {
		if len(result) > 2*call.MaxResultBytes { // certainly too large, so do not copy it
			return call.Outcome{Status: call.Done, Error: call.TooLarge}
		}
		return call.Finished(jsonval.Object(kept...))
	}
	switch kind := jsonval.String(fields["resultType"]); {
	case kind == "input_required":
		return inputRequired(app, fields["inputRequests"], jsonval.String(fields["requestState"]))
	case kind != "" && kind != "complete":
		return call.Outcome{Status: call.Unknown, Code: invocation.AppError, Error: fmt.Sprintf("%s answered with a result of type %q", app, kind)}
	case fields["isError"].Kind() == 't':
		outcome := finished()
		outcome.Status, outcome.Code, outcome.Error = call.Failed, invocation.Refused, textOf(fields["content"])
		if outcome.Error == "" {
			outcome.Code, outcome.Error = invocation.AppError, app+" reported an error"
		}
		return outcome
	default:
		return finished()
	}
}

func textOf(content jsonval.Value) string {
	var lines []string
	for _, item := range jsonval.Members(content) {
		if text := jsonval.String(jsonval.Get(item, "text")); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
