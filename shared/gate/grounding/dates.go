package grounding

import (
	"slices"
	"strings"
)

// timestampParts returns what else an ISO 8601 timestamp spells: its date, and
// its time with and without seconds. It returns nil for any other word.
func timestampParts(word string) []string {
	switch {
	case hasShape(word, "0000-00-00T00:00:00"):
		return []string{word[:10], word[11:16], word[11:19]}
	case hasShape(word, "0000-00-00T00:00"):
		return []string{word[:10], word[11:16]}
	case hasShape(word, "00:00:00"):
		return []string{word[:5]}
	default:
		return nil
	}
}

// hasShape reports whether word starts like shape, where 0 stands for any digit.
func hasShape(word, shape string) bool {
	if len(word) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if word[i] != shape[i] && (shape[i] != '0' || !isDigit(rune(word[i]))) {
			return false
		}
	}
	return true
}

// monthBeside returns the month of a day or year in an English date, given the
// text around that numeral, or "" if it is not in one.
func monthBeside(before, after string) string {
	if ordinal := leadingWord(after); len(ordinal) == len("th") {
		after = after[len(ordinal):]
	}
	if rest, spaced := strings.CutPrefix(after, " "); spaced {
		if name := month(leadingWord(strings.TrimPrefix(rest, "of "))); name != "" {
			return name
		}
	}
	before, spaced := strings.CutSuffix(before[max(0, len(before)-len(" September 29th, ")):], " ")
	if !spaced {
		return ""
	}
	if day, isYear := strings.CutSuffix(before, ","); isYear {
		lead := strings.TrimRight(strings.TrimRight(day, "stndrh"), "0123456789")
		before = strings.TrimSuffix(lead, " ")
	}
	return month(before[len(strings.TrimRightFunc(before, isCased)):])
}

func month(word string) string {
	switch word {
	case "January", "February", "March", "April", "May", "June", "July",
		"August", "September", "October", "November", "December",
		"Jan", "Feb", "Mar", "Apr", "Jun", "Jul", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec":
		return strings.ToLower(word[:3])
	}
	return ""
}

// isCalendarUnit knows the parts of 2026年10月29日, and of its Korean form.
func isCalendarUnit(word string) bool {
	return slices.Contains([]string{"年", "月", "日", "년", "월", "일"}, word)
}
