package call

import (
	"html"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// maxReasonBytes is the most of a 4xx body that the model is given.
const maxReasonBytes = 2000

// reasonIn is what the model is given of a refusal's body: nil if the error says it all,
// and the start of its text if it is long. The body must have been redacted, since a
// secret that is cut in half could no longer be found.
func reasonIn(body jsonval.Value, stated string) jsonval.Value {
	addsToStated := func(_ string, member jsonval.Value) bool {
		return !isStructure(member) && !isEmpty(member) && strings.TrimSpace(jsonval.Text(member)) != stated
	}
	if isEmpty(body) || isStructure(body) && !holdsAtAnyDepth(body, addsToStated) {
		return nil
	}
	if body.Kind() != '"' && len(body) <= maxReasonBytes {
		return body
	}
	reason := strings.TrimSpace(jsonval.Text(body))
	if start := strings.ToLower(text.ClipBytes(reason, 1024)); strings.HasPrefix(start, "<") && (strings.Contains(start, "<!doctype html") || strings.Contains(start, "<html")) {
		reason = pageText(reason)
	}
	if len(reason) > maxReasonBytes {
		reason = text.ClipBytes(reason, maxReasonBytes) + "…"
	}
	if reason == "" {
		return nil
	}
	return jsonval.Of(reason)
}

// pageText is the words of an HTML page, whose start is otherwise all markup and styles.
func pageText(page string) string {
	var words []string
	for piece := range strings.SplitSeq(page, "<") {
		tag, content, _ := strings.Cut(piece, ">")
		if tag = strings.ToLower(tag); !strings.HasPrefix(tag, "style") && !strings.HasPrefix(tag, "script") {
			words = append(words, strings.Fields(content)...)
		}
		if len(words) > maxReasonBytes {
			break
		}
	}
	return html.UnescapeString(strings.Join(words, " "))
}
