package grounding

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// maxEmbedding is how many times over JSON may be wrapped in a string.
const maxEmbedding = 3

// credit looks for the sentence's numbers in a result's values, until all are found. Keys do not count.
func (l *ledger) credit(result jsonval.Value) { l.creditJSON(result, 0) }

func (l *ledger) creditJSON(value jsonval.Value, embedding int) {
	if !l.settled() && embedding <= maxEmbedding {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
		walker{l, decoder, embedding}.value()
	}
}

// walker reads one JSON text in a single pass. Its methods report whether to
// read on.
type walker struct {
	*ledger
	decoder   *jsontext.Decoder
	embedding int
}

func (w walker) value() bool {
	token, err := w.decoder.ReadToken()
	if err != nil {
		return false
	}
	switch token.Kind() {
	case '{':
		return w.object()
	case '[':
		for w.decoder.PeekKind() != ']' {
			if !w.value() {
				return false
			}
		}
		_, err = w.decoder.ReadToken()
	case '0', '"':
		w.text(token.String())
	}
	return err == nil && !w.settled()
}

// object skips the base64 of MCP's images, audio and resources. What marks an
// object as one of those may come after its payload, so the payload waits.
func (w walker) object() bool {
	var payload jsonval.Value
	binary := false
	for w.decoder.PeekKind() != '}' {
		name, err := w.decoder.ReadValue()
		if err != nil {
			return false
		}
		binary = binary || string(name) == `"mimeType"` || string(name) == `"uri"`
		if (string(name) == `"data"` || string(name) == `"blob"`) && w.decoder.PeekKind() == '"' {
			// The decoder reads from a bytes.Buffer in place, so the value stays valid.
			if payload, err = w.decoder.ReadValue(); err != nil {
				return false
			}
		} else if !w.value() {
			return false
		}
	}
	if payload != nil && !binary {
		w.text(jsonval.String(payload))
	}
	_, err := w.decoder.ReadToken()
	return err == nil && !w.settled()
}

func (w walker) text(text string) {
	// A leading zero makes an id, such as a postcode, and not an amount.
	if number, ok := decimal.Parse(text); ok && !zeroPadded(text) {
		w.vouchNumber(number)
		if strings.ContainsAny(text, "eE") {
			w.see(fact{spelling: text})
		}
	} else if inner := embeddedJSON(text); inner != nil {
		w.creditJSON(inner, w.embedding+1)
	} else if !strings.HasPrefix(text, "data:") || !strings.Contains(text, ";base64,") {
		plain, _ := normalize(text)
		scan(plain, anyNotation, w.vouch)
	}
}

// embeddedJSON returns the object or array that a text consists of, or nil.
func embeddedJSON(text string) jsonval.Value {
	if text = strings.TrimSpace(text); text == "" || text[0] != '{' && text[0] != '[' {
		return nil
	}
	if value := jsonval.Value(text); value.IsValid(jsontext.AllowDuplicateNames(true)) {
		return value
	}
	return nil
}
