package webbuild

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
)

const translationsFile = "src/elements/translations.ts"

var (
	translationTable = regexp.MustCompile(`(?s)TRANSLATIONS = \{\n(.*)\n\}`)
	translationRow   = regexp.MustCompile(`^\s*(\w+): (\[.*\]),$`)
)

// byLanguage rewrites the table of translations so that it compresses better,
// and keeps its value. Each language's words go together, in a function that
// the caller appends to the bundle: in the middle, they would push the code
// before them out of gzip's window. The module that it returns calls that function.
func byLanguage(source string) (module, function string, err error) {
	found := translationTable.FindStringSubmatchIndex(source)
	if found == nil {
		return "", "", errors.New("it has no table called TRANSLATIONS")
	}
	var columns [][]string
	for line := range strings.SplitSeq(source[found[2]:found[3]], "\n") {
		if strings.HasPrefix(strings.TrimSpace(line), "//") {
			continue
		}
		var words []string
		row := translationRow.FindStringSubmatch(line)
		if row == nil || json.Unmarshal([]byte(row[2]), &words) != nil || strings.Contains(line, ";") {
			return "", "", fmt.Errorf("a row must be a name and a list of strings with no semicolon: %s", line)
		}
		for i, word := range append([]string{row[1]}, words...) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], word)
		}
	}
	joined := make([]string, len(columns))
	for i, column := range columns {
		joined[i] = strings.Join(column, ";")
	}
	table := `TRANSLATIONS = (([names, ...languages]) =>
		Object.fromEntries(names.map((name, i) => [name, languages.map((words) => words[i])]))
	)(tapgateWords().map((column) => column.split(";")))`
	function = "function tapgateWords(){return" + string(jsonval.Of(joined)) + "}\n"
	return source[:found[0]] + table + source[found[1]:], function, nil
}
