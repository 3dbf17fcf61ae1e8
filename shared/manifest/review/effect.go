package review

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate-dev/tapgate/shared/manifest"
)

// An effect is what an action's English name suggests that it does.
type effect int

const (
	unclear effect = iota
	reading
	changing
	deleting
	sending
	spending
)

func (e effect) String() string {
	return [...]string{"", "reads", "changes something", "deletes something", "sends or publishes something", "spends money"}[e]
}

// A vocabulary is a set of words, with a space on both sides of each.
type vocabulary string

func (v vocabulary) has(word string) bool { return strings.Contains(string(v), " "+word+" ") }

const (
	readingWords vocabulary = " get list search find view read fetch show lookup look query check count describe preview quote" +
		" estimate calculate price validate verify browse retrieve inspect track is has can" +
		" status history details detail info summary total stats latest last recent current options "
	changingVerbs vocabulary = " update set edit modify change rename move write save insert upsert put patch cancel close archive" +
		" enable disable reset grant approve reject assign merge follow unfollow unsubscribe restart stop install mark "
	deletingVerbs vocabulary = " delete remove destroy drop erase purge wipe clear truncate revoke terminate "
	// What these do depends on their object: create_draft, create_payment.
	makingVerbs vocabulary = " create add submit confirm complete "
	// These are verbs only before such an object: place_order, but not place_details.
	lightVerbs    vocabulary = " make place issue process execute initiate capture "
	plainVerbs    vocabulary = " get list edit update delete remove " // are never part of a noun
	sendingVerbs  vocabulary = " send publish notify broadcast upload deploy forward "
	spendingVerbs vocabulary = " pay buy donate withdraw subscribe sell renew "
	// These are verbs too, where nothing else in the name is: refund_order, but not order_status.
	sendingNouns  vocabulary = " email mail message sms post tweet reply comment invite invitation share notification "
	spendingNouns vocabulary = " payment payout purchase order checkout charge refund transfer wire deposit tip bid trade book booking" +
		" donation withdrawal subscription "
)

func effectOf(action *manifest.Action) effect {
	// A tool's id is the better witness: it was not written to reassure.
	if byID := effectOfName(words(action.ID)); byID != unclear {
		return byID
	}
	return effectOfName(words(action.Name))
}

func effectOfName(name []string) effect {
	if i := slices.Index(name, "and"); i >= 0 {
		return max(effectOfName(name[:i]), effectOfName(name[i+1:]))
	}
	for i, word := range name {
		object := name[i+1:]
		if end := slices.IndexFunc(object, vocabulary(" to from for in on of ").has); end >= 0 {
			object = object[:end] // add_item_to_order orders nothing
		}
		switch {
		case readingWords.has(word):
			return reading
		case spendingVerbs.has(word):
			return spending
		case sendingVerbs.has(word):
			return max(sending, effectOfThing(object))
		case deletingVerbs.has(word):
			return deleting
		case changingVerbs.has(word):
			return changing
		case lightVerbs.has(word) && len(object) > 0 && plainVerbs.has(object[0]): // it names the thing: issue_get_comment
		case lightVerbs.has(word) && effectOfThing(object) != unclear:
			return effectOfThing(object)
		case makingVerbs.has(word) && slices.Contains(name, "draft"):
			return changing
		case makingVerbs.has(word) && len(object) == 0: // payments.create
			return max(changing, effectOfThing(name[:i]))
		case makingVerbs.has(word):
			return max(changing, effectOfThing(object))
		}
	}
	switch {
	case len(name) == 0:
		return unclear
	case spendingNouns.has(name[0]), name[len(name)-1] == "payment":
		return spending
	case sendingNouns.has(name[0]):
		return sending
	default:
		return unclear
	}
}

// effectOfThing goes by the last noun: a payment_method is no payment.
func effectOfThing(thing []string) effect {
	if len(thing) == 0 {
		return unclear
	}
	switch noun := strings.TrimSuffix(thing[len(thing)-1], "s"); {
	case noun == "book":
		return unclear
	case spendingNouns.has(noun) || noun == "money":
		return spending
	case sendingNouns.has(noun):
		return sending
	default:
		return unclear
	}
}

// words splits snake_case, camelCase and sentences alike, into lower case.
func words(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}
