package slot

import "strings"

// Format is how a slot's value is written: the word after the bar in {{ids|csv}}.
type Format string

// The formats of a request, and those of wording.
const (
	CSV  Format = "csv"
	JSON Format = "json"

	Money Format = "money"
	Date  Format = "date"
)

// Ref is a slot taken apart: {{name|format:option}}.
type Ref struct {
	Name   string
	Format Format // "" if it has none
	Option string
}

// Split takes a slot's text apart. A bar that no known format follows is part of the name.
func Split(text string) Ref {
	if bar := strings.LastIndexByte(text, '|'); bar > 0 {
		word, option, _ := strings.Cut(text[bar+1:], ":")
		switch format := Format(strings.TrimSpace(word)); format {
		case CSV, JSON, Money, Date:
			return Ref{strings.TrimSpace(text[:bar]), format, strings.TrimSpace(option)}
		}
	}
	return Ref{Name: text}
}

// Lone returns the text of the slot that is the whole template, if one is.
func Lone(template string) (text string, ok bool) {
	if parts := Parse(template); len(parts) == 1 && parts[0].Slot {
		return parts[0].Text, true
	}
	return "", false
}
