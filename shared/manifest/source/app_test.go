package source_test

import "testing"

func TestAResourceIsAnyFullURI(t *testing.T) {
	for resource, fault := range map[string]string{
		"https://a.example/mcp":          "",
		"urn:example:calendar":           "",
		"a.example/mcp":                  "must be a full URI",
		"https://a.example/#top":         "must be a full URI",
		"https://ana:pw@a.example/":      "must be a full URI",
		"https://a.example/{{secret.K}}": "is allowed only in",
	} {
		wantFault(t, `{id: a, actions: [], accounts: {a: `+account+`, resource: "`+resource+`"}}}`, fault)
	}
}

func TestASessionLastsForAConversationOrACall(t *testing.T) {
	for session, fault := range map[string]string{"conversation": "", "call": "", "user": "must be conversation or call"} {
		wantFault(t, `{id: a, actions: [], mcp: {url: "https://a.example", session: `+session+`}}`, fault)
	}
}
