package source

import (
	"strings"

	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/internal/phrase"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema"
	"github.com/tapgate-dev/tapgate/shared/manifest/slot"
	"github.com/tapgate-dev/tapgate/shared/text"
)

// slots are those that a text may hold.
type slots struct {
	args                          *schema.Outline // nil where no argument may stand
	count, preview, secrets, user bool
}

func (l *loader) checkSlots(at place, template string, allowed slots) {
	for _, part := range slot.Parse(template) {
		if !part.Slot && strings.Contains(part.Text, "{{") {
			l.fault(at, "has a {{ that does not start a slot such as {{name}}")
			return
		}
		if part.Slot && !allowed.has(part.Text) {
			if len(l.Faults) < maxFaults+l.unset {
				l.fault(at, "unknown slot {{%s}}%s", text.Clip(part.Text, 64), allowed.hint(part.Text))
			}
			return
		}
	}
}

func (s slots) has(name string) bool {
	first, rest, dotted := strings.Cut(name, ".")
	switch {
	case dotted && first == "secret":
		return s.secrets && manifest.IsName(rest)
	case dotted && first == "tapgate":
		return s.user && name == manifest.UserSlot
	case dotted && first == "preview":
		return s.preview && rest != ""
	case name == manifest.CountSlot && s.count:
		return true
	case s.args == nil:
		return false
	case s.args.Property(name) != nil || s.args.Property(first) != nil:
		return true
	default: // where any argument is allowed, these are still surely mistakes
		return s.args.Allows(first) && (!dotted || first != "args" && first != "result") && !strings.ContainsAny(name, " #/?&=|")
	}
}

func (s slots) hint(name string) string {
	var known []string
	if s.args != nil {
		known = append(known, s.args.Names...)
	}
	if s.count {
		known = append(known, manifest.CountSlot)
	}
	if s.user {
		known = append(known, manifest.UserSlot)
	}
	first, rest, _ := strings.Cut(name, ".")
	switch closest := phrase.Closest(name, known); {
	case first == "secret" && s.secrets:
		return ": a secret's name is 1 to 64 letters, digits, _ and -"
	case first == "preview" && s.args != nil && !s.preview:
		return ": this action has no preview"
	case first == "result" && s.args != nil:
		return ": this is filled before the action runs, so there is no result"
	case first == "args" && s.args != nil && rest != "":
		return "; did you mean {{" + text.Clip(rest, 64) + "}}?"
	case closest != "":
		return "; did you mean {{" + closest + "}}?"
	}
	if s.secrets {
		known = append(known, "secret.NAME")
	}
	if len(known) == 0 {
		return ": none can be filled here"
	}
	return ": a slot here is " + phrase.Or(known)
}
