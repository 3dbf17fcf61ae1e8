package source

import (
	"slices"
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
	formats                       []slot.Format
}

func (l *loader) checkSlots(at place, template string, allowed slots) {
	for _, part := range slot.Parse(template) {
		if !part.Slot && strings.Contains(part.Text, "{{") {
			l.fault(at, "has a {{ that does not start a slot such as {{name}}")
			return
		}
		if !part.Slot {
			continue
		}
		ref := slot.Split(part.Text)
		if !allowed.has(ref.Name) {
			if len(l.Faults) < maxFaults+l.unset {
				l.fault(at, "unknown slot {{%s}}%s", text.Clip(part.Text, 64), allowed.hint(ref.Name))
			}
			return
		}
		if fault := allowed.formatFault(ref); fault != "" {
			l.fault(at, "{{%s}}: %s", text.Clip(part.Text, 64), fault)
			return
		}
	}
}

// formatFault says what is wrong with a slot's format, if anything is.
func (s slots) formatFault(ref slot.Ref) string {
	switch {
	case ref.Format == "":
		return ""
	case !slices.Contains(s.formats, ref.Format):
		return s.formatHint()
	case strings.HasPrefix(ref.Name, manifest.SecretPrefix) || ref.Name == manifest.UserSlot:
		return "only an argument, or a part of the preview, takes a format"
	case ref.Format == slot.Money:
		return s.currencyFault(ref.Option)
	case ref.Option != "":
		return string(ref.Format) + " takes nothing after it"
	default:
		return ""
	}
}

func (s slots) currencyFault(currency string) string {
	const advice = "money takes a currency: an argument, a part of the preview, or a code such as money:USD"
	switch {
	case manifest.IsCurrency(currency):
		return ""
	case currency == "" || !s.has(currency):
		return advice
	case s.args.Property(currency) == nil && (manifest.IsCurrency(strings.ToUpper(currency)) || currency == strings.ToUpper(currency)):
		return advice // a misspelt code, which any argument would otherwise stand in for
	default:
		return ""
	}
}

func (s slots) formatHint() string {
	if len(s.formats) == 0 {
		return "a slot takes no format here"
	}
	names := make([]string, len(s.formats))
	for i, format := range s.formats {
		names[i] = string(format)
	}
	return "a format here is " + phrase.Or(names)
}

func (s slots) has(name string) bool {
	first, rest, dotted := strings.Cut(name, ".")
	switch {
	case strings.Contains(name, "|"): // a misspelt format, unless an argument has this very name
		return s.args != nil && s.args.Property(name) != nil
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
		return s.args.Allows(first) && (!dotted || first != "args" && first != "result") && !strings.ContainsAny(name, " #/?&=")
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
	case strings.Contains(name, "|"):
		return ": " + s.formatHint()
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
