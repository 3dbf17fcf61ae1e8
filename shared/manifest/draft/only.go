package draft

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Only returns the items that the patterns pick, in their order. A pattern must match the
// whole of one of an item's names, in any case, and * stands for any text. One that starts
// with ! takes its matches out. A pattern that matches nothing is a mistake, and so an error.
func Only[T any](items []T, patterns []string, names func(T) []string) ([]T, error) {
	wanted, unwanted := make([]bool, len(items)), make([]bool, len(items))
	all := true
	for _, pattern := range patterns {
		glob, excludes := strings.CutPrefix(strings.TrimSpace(pattern), "!")
		marks := unwanted
		if !excludes {
			marks, all = wanted, false
		}
		matcher, err := regexp.Compile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$")
		if err != nil {
			return nil, fmt.Errorf("--only %q: %w", pattern, err)
		}
		found := false
		for i, item := range items {
			if glob != "" && slices.ContainsFunc(names(item), matcher.MatchString) {
				marks[i], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("--only %q matches nothing: it must match a whole name, and * stands for any text", pattern)
		}
	}
	var picked []T
	for i, item := range items {
		if (all || wanted[i]) && !unwanted[i] {
			picked = append(picked, item)
		}
	}
	if len(picked) == 0 && len(items) > 0 {
		return nil, errors.New("--only leaves nothing to import")
	}
	return picked, nil
}

// TooLarge reports whether a draft's fault is one that importing less would mend.
func TooLarge(pointer, detail string) bool {
	return (pointer == "" || pointer == "/actions") && strings.Contains(detail, "limit") ||
		strings.Contains(detail, "one schema too many") || pointer == "" && strings.Contains(detail, "brackets")
}
