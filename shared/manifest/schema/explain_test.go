package schema_test

import (
	"strings"
	"testing"
)

func TestAFaultNamesItsRuleAndLimit(t *testing.T) {
	for _, c := range [][3]string{
		{`{"type":"integer"}`, `1.5`, `type "integer"`},
		{`{"maximum":9007199254740993}`, `1e20`, `maximum 9007199254740993`},
		{`{"exclusiveMinimum":0.1}`, `0`, `exclusiveMinimum 0.1`},
		{`{"maxLength":1}`, `"ab"`, `maxLength 1`},
		{`{"minItems":1}`, `[]`, `minItems 1`},
		{`{"format":"email"}`, `"a"`, `format "email"`},
		{`{"pattern":"^a"}`, `"b"`, `pattern "^a"`},
		{`{"required":["a"]}`, `{}`, `required `},
		{`{"pattern":"` + strings.Repeat("a", 300) + `"}`, `"b"`, ` `},
	} {
		faults := compile(t, property(c[0])).Check([]byte(`{"v":` + c[1] + `}`))
		if len(faults) != 1 || faults[0].Code+" "+string(faults[0].Limit) != c[2] {
			t.Errorf("%.40s given %s: got %#v, want %s", c[0], c[1], faults, c[2])
		}
	}
}
