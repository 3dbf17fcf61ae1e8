// Package slot reads the {{name}} slots of wording and request templates. A
// template is scanned once, so nothing that fills a slot is taken for another.
package slot

import "strings"

// Part is a run of literal text or, if Slot is set, the name of a slot.
type Part struct {
	Text string
	Slot bool
}

// Parse splits a template into text and slots. A slot is "{{", a name with no
// brace in it, and "}}"; spaces around the name are dropped. Any other brace is
// text. No part is empty.
func Parse(template string) []Part {
	var parts []Part
	done := 0
	for at := 0; ; {
		open := strings.Index(template[at:], "{{")
		if open < 0 {
			break
		}
		open += at
		length := strings.IndexAny(template[open+2:], "{}")
		if length < 0 {
			break
		}
		end := open + 2 + length
		name := strings.TrimSpace(template[open+2 : end])
		if name == "" || !strings.HasPrefix(template[end:], "}}") {
			at = open + 1
			continue
		}
		if open > done {
			parts = append(parts, Part{Text: template[done:open]})
		}
		parts = append(parts, Part{Text: name, Slot: true})
		done, at = end+2, end+2
	}
	if done < len(template) {
		parts = append(parts, Part{Text: template[done:]})
	}
	return parts
}

// Names lists a template's slots, in order.
func Names(template string) (names []string) {
	for _, part := range Parse(template) {
		if part.Slot {
			names = append(names, part.Text)
		}
	}
	return names
}

// Fill replaces each slot with its value, and stops at the first error.
func Fill(template string, value func(name string) (string, error)) (string, error) {
	if !strings.Contains(template, "{{") {
		return template, nil
	}
	var filled strings.Builder
	for _, part := range Parse(template) {
		text := part.Text
		if part.Slot {
			var err error
			if text, err = value(part.Text); err != nil {
				return "", err
			}
		}
		filled.WriteString(text)
	}
	return filled.String(), nil
}
