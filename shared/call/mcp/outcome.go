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
	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

// notReached is the outcome of any failure before the tool was called.
func (w *wire) notReached(ctx context.Context) call.Outcome {
	outcome := call.Outcome{Error: w.app + " did not answer as an MCP server of a revision that Tapgate speaks"}
	switch last := w.latest(); {
	case last.response == nil && w.excess() != "":
		outcome.Error = w.excess()
	case ctx.Err() != nil:
		outcome = call.NoReply(w.app, context.Cause(ctx))
	case last.trouble != nil:
		outcome = *last.trouble
	case last.response != nil && last.response.Error != nil:
		outcome.Error = w.app + " refused: " + last.response.Error.Error()
	}
	// What would have left a tool call in doubt is an outage here, since none was sent.
	outcome.Retryable = outcome.Retryable || outcome.Status == call.Unknown
	outcome.Status, outcome.Code = call.Failed, call.Unreachable
	return outcome
}

// excess words the limit on size that the server has passed, if any.
func (w *wire) excess() string {
	switch {
	case w.overflowed.Load():
		return w.app + " answered with over 16 MB, which is too much to read"
	case w.dropped.Load():
		return fmt.Sprintf("%s sent a tool's schema or another message of over %d KB, which is too much to read", w.app, maxDecodedBytes>>10)
	default:
		return ""
	}
}

// toolOutcome goes by what was on the wire. The SDK's error only words a
// silence, for it also fails on a good result with content of a newer kind.
func (w *wire) toolOutcome(err error, resumed bool) call.Outcome {
	var outcome call.Outcome
	switch last := w.latest(); {
	case last.method != methodCall:
		return call.NoReply(w.app, errors.Join(call.ErrNotSent, err))
	case last.trouble != nil:
		outcome = *last.trouble
	case last.response == nil && w.excess() != "":
		return call.Outcome{Status: call.Unknown, Code: call.AppError, Error: w.excess()}
	case last.response == nil:
		return call.NoReply(w.app, err)
	case last.response.Error != nil:
		outcome = refused(w.app, last.response.Error)
	default:
		return resulted(w.app, jsonval.Value(last.response.Result))
	}
	if resumed && outcome.Status == call.Failed && !outcome.Unauthorized && !outcome.Retryable {
		outcome.Code = call.AppError
		outcome.Error = w.app + " did not take the answer, which may have come too late: " + outcome.Error
	}
	return outcome
}

// refused sorts protocol errors as HTTP does: those that blame the request are
// like a 4xx, and any other may have come from the middle of the tool.
func refused(app string, err error) call.Outcome {
	outcome := call.Outcome{Status: call.Unknown, Code: call.AppError, Error: app + " answered with an error"}
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return outcome
	}
	if refusal.Message != "" {
		outcome.Code, outcome.Error = call.Refused, refusal.Message
	}
	switch refusal.Code {
	case jsonrpc.CodeParseError, jsonrpc.CodeInvalidRequest, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInvalidParams,
		sdk.CodeHeaderMismatch, sdk.CodeMissingRequiredClientCapabilities, sdk.CodeUnsupportedProtocolVersion:
		outcome.Status = call.Failed
	case sdk.CodeURLElicitationRequired:
		outcome.Status = call.Failed
		if pages := pagesFirst(jsonval.Value(refusal.Data)); len(pages) > 0 {
			return call.Outcome{Status: call.Asking, Questions: pages, State: callAfresh}
		}
	}
	return outcome
}

func resulted(app string, result jsonval.Value) call.Outcome {
	if result.Kind() != '{' {
		return call.Outcome{Status: call.Unknown, Code: call.AppError, Error: app + " answered with something that is not a tool result"}
	}
	// What only the 2026 revision adds is left out, so a tool's result is the same on all.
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
		if len(result) > 2*call.MaxResultBytes { // which spares copying it
			return call.Outcome{Status: call.Done, Error: call.TooLarge}
		}
		return call.Finished(jsonval.Object(kept...))
	}
	switch kind := jsonval.String(fields["resultType"]); {
	case kind == "input_required":
		return inputRequired(app, fields["inputRequests"], jsonval.String(fields["requestState"]))
	case kind != "" && kind != "complete":
		return call.Outcome{Status: call.Unknown, Code: call.AppError, Error: fmt.Sprintf("%s answered with a result of type %q", app, kind)}
	case fields["isError"].Kind() == 't':
		outcome := finished()
		outcome.Status, outcome.Code, outcome.Error = call.Failed, call.Refused, textOf(fields["content"])
		if outcome.Error == "" {
			outcome.Code, outcome.Error = call.AppError, app+" reported an error"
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
