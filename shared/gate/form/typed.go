package form

import (
	"errors"
	"net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// acceptNumber keeps a number's digits: 1.50 is sent as 1.50.
func (f *Field) acceptNumber(text string) (jsonval.Value, error) {
	text = asJSONNumber(text)
	n, ok := decimal.Parse(text)
	switch {
	case !ok && strings.Contains(text, ","):
		return nil, errors.New("must be a number with no comma, such as 1204.5")
	case !ok:
		return nil, errors.New("must be a number")
	case f.Kind == Integer && !n.IsInteger():
		return nil, &ruleError{"type", jsonval.Of(Integer), "must be a whole number"}
	}
	if err := f.within(n, ""); err != nil {
		return nil, err
	}
	// Most tools read numbers as doubles, and would get an error or Infinity.
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return nil, errors.New("is too large")
	}
	if f.Kind == Integer {
		text = n.String() // a tool's integer type may refuse 3.0 or 1e3
	}
	return jsonval.Value(text), nil
}

// asJSONNumber respells what people type, such as "+3", ".5", "007" or "٣".
// Text that is no number stays none.
func asJSONNumber(text string) string {
	text = strings.Map(func(r rune) rune {
		switch r {
		case '\u2212', '\uff0d':
			return '-'
		case '\u066b', '\uff0e':
			return '.'
		}
		return decimal.Latin(r)
	}, strings.TrimSpace(text))
	sign := ""
	if unsigned, negative := strings.CutPrefix(text, "-"); negative {
		sign, text = "-", unsigned
	} else {
		text = strings.TrimPrefix(text, "+")
	}
	whole, rest := decimal.CutDigits(text)
	switch {
	case whole == "" && !strings.HasPrefix(rest, "."):
		return "+" + text // never a JSON number, even if a second sign follows
	case whole != "" && rest == ".":
		rest = ""
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	return sign + whole + rest
}

// inFormat checks text against its kind's format, and returns it as the format
// spells it. Plain text is sent exactly as typed.
func inFormat(kind Kind, text string) (string, error) {
	trimmed := strings.TrimSpace(text)
	switch kind {
	case Email:
		return trimmed, checkEmail(trimmed)
	case URI:
		return asURI(trimmed)
	case Date:
		if _, err := time.Parse(time.DateOnly, trimmed); err != nil {
			return "", errors.New("must be a date, such as 2026-10-29")
		}
		return trimmed, nil
	case DateTime:
		return asDateTime(trimmed)
	default:
		return text, nil
	}
}

func checkEmail(text string) error {
	address, err := mail.ParseAddress(text)
	_, domain, _ := strings.Cut(text, "@")
	if err != nil || address.Address != text || !strings.Contains(domain, ".") || strings.ContainsAny(domain, "[_") {
		return errors.New("must be an email address, such as name@example.com")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return errors.New("must be an email address in ASCII, with no accents")
	}
	return nil
}

// asURI percent-encodes what is not ASCII, as RFC 3987 maps an address that
// people can read to a URI.
func asURI(text string) (string, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme == "" || strings.HasPrefix(parsed.Scheme, "http") && parsed.Host == "" {
		return "", errors.New("must be a whole address, such as https://example.com")
	}
	var uri strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			return "", errors.New("must be an address with no spaces")
		case r > unicode.MaxASCII || strings.ContainsRune("\"<>\\^`{|}", r):
			uri.WriteString(url.QueryEscape(string(r)))
		default:
			uri.WriteRune(r)
		}
	}
	return uri.String(), nil
}

// asDateTime takes RFC 3339, with or without seconds. It does not guess a zone.
func asDateTime(text string) (string, error) {
	const minutesEnd = len("2006-01-02T15:04")
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	if len(text) > minutesEnd && text[minutesEnd] != ':' {
		text = text[:minutesEnd] + ":00" + text[minutesEnd:]
	}
	// time.Parse also takes a one-digit hour, a decimal comma and an offset of
	// 24 hours or 60 minutes, none of which RFC 3339 does.
	moment, err := time.Parse(time.RFC3339, text)
	_, offsetSeconds := moment.Zone()
	if err != nil || text[minutesEnd] != ':' || strings.Contains(text, ",") || strings.HasSuffix(text, ":60") ||
		max(offsetSeconds, -offsetSeconds) >= 24*60*60 {
		return "", errors.New("must be a date and time with its zone, such as 2026-10-29T10:10:00Z")
	}
	return text, nil
}
