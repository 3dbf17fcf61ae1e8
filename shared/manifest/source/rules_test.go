package source_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

// wantFault checks that a manifest has just the one fault or, for "", none.
func wantFault(t *testing.T, text, want string) {
	t.Helper()
	if got := faults(text, source.Options{}); !strings.Contains(got, want) || strings.Contains(got, "\n") || want == "" && got != "" {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

const account = `{label: A, authorizeUrl: "https://a.example/", tokenUrl: "https://a.example/", clientId: c`

func TestTheRulesOfAnApp(t *testing.T) {
	for _, c := range [][2]string{
		{`id: a, actions: []`, ``},
		{`id: a`, `/actions line 1: "actions" is required`},
		{`actions: []`, `/id line 1: "id" is required`},
		{`id: 9a, actions: []`, `/id line 1: must be a lower-case letter`},
		{`id: a_b, actions: []`, `/id line 1: must be a lower-case letter`},
		{`id: a, actions: [], Name: A`, `/Name line 1: unknown key "Name"; did you mean "name"?`},
		{`id: a, actions: [], name: "\u202eA"`, `/name line 1: holds U+202E`},
		{`id: a, actions: [], name: " "`, `/name line 1: cannot be blank`},
		{`id: a, actions: [{id: b}]`, `/url line 1: url or mcp is required`},
		{`id: a, actions: [null]`, `/actions/0 line 1: must be an object, not null`},
		{`id: a, actions: [], url: "http://a.example"`, `/url line 1: must start with https://`},
		{`id: a, actions: [], url: "https://u:p@a.example"`, `/url line 1: cannot hold a user name`},
		{`id: a, actions: [], url: "https://a.example/{{x}}"`, `/url line 1: cannot hold a slot`},
		{`id: a, actions: [], url: "https://a.example/{{secret.K}}"`, `/url line 1: {{secret.K}} is allowed only in`},
		{`id: a, actions: [], icon: "javascript:alert(1)"`, `/icon line 1: must be a full address`},
		{`id: a, actions: [], url: "https://a.example", mcp: {url: "https://a.example"}`, `/mcp line 1: an app has url or mcp, not both`},
		{`id: a, actions: [], mcp: {}`, `/mcp/url line 1: "url" is required`},
		{`id: a, actions: [], mcp: {url: "https://a.example", protocol: latest}`, `/mcp/protocol line 1: must be a revision`},
		{`id: a, actions: [], mcp: {url: "https://a.example", headers: {Authorization: "Bearer {{secret.K}}", U: "{{tapgate.user}}"}}`, ``},
		{`id: a, actions: [], mcp: {url: "https://a.example", headers: {U: "{{user}}"}}`, `/mcp/headers/U line 1: unknown slot {{user}}`},
		{`id: a, actions: [], mcp: {url: "https://a.example", headers: {Mcp-Session-Id: s}}`, `cannot be set: MCP sets it`},
		{`id: a, actions: [], domains: [CDN.a.example, "*.a.example", localhost, 127.0.0.1]`, ``},
		{`id: a, actions: [], domains: ["https://a.example"]`, `/domains/0 line 1: must be a host name`},
		{`id: a, actions: [], domains: ["a.example:443"]`, `/domains/0 line 1: must be a host name`},
		{`id: a, actions: [], domains: ["*.com"]`, `/domains/0 line 1: would allow every site`},
		{`id: a, actions: [], account: acne, accounts: {acme: ` + account + `}}`, `/account line 1: "acne" is not a key of accounts; did you mean "acme"?`},
		{`id: a, actions: [], accounts: {a/b: ` + account + `}}`, `/accounts/a~1b line 1: an account's key must be`},
		{`id: a, actions: [], accounts: {a: ` + account + `, scopes: [a b]}}`, `/accounts/a/scopes/0 line 1: must be one scope`},
		{`id: a, actions: [], accounts: {a: ` + account + `, clientSecret: "{{x}}"}}`, `/accounts/a/clientSecret line 1: unknown slot`},
	} {
		wantFault(t, "{"+c[0]+"}", c[1])
	}
}

func TestTheRulesOfAnAction(t *testing.T) {
	const others = `
- {id: look, risk: read}
- {id: slow, risk: read, timeoutSeconds: 23}
- {id: asks, risk: read, confirm: always}
- {id: local, risk: read, runs: client}
- {id: mine, risk: read, account: acme}
- {id: remove}
accounts: {acme: ` + account + "}}"
	const input = `input: {properties: {quantity: {}, to: {}, photo: {format: file}}}, `
	for _, c := range [][2]string{
		{`confirm_template: x`, `/confirm_template line 4: unknown key "confirm_template"; did you mean "confirmTemplate"?`},
		{`timeout: 5`, `did you mean "timeoutSeconds"?`},
		{`colour: red`, `unknown key "colour": the keys here are id, name,`},
		{`risk: raed`, `/risk line 4: must be read, write or destructive, not "raed"; did you mean "read"?`},
		{`runs: browser`, `/runs line 4: must be server or client`},
		{`confirm: false`, `/confirm line 4: must be "always"`},
		{`confirm: never`, `/confirm line 4: must be "always"`},
		{`timeoutSeconds: 840, cardTimeoutSeconds: 604800.0`, ``},
		{`timeoutSeconds: 841`, `/timeoutSeconds line 4: must be at most 840`},
		{`timeoutSeconds: 99999999999999999999`, `/timeoutSeconds line 4: must be at most 840`},
		{`timeoutSeconds: 0`, `must be a whole number of seconds`},
		{`timeoutSeconds: 1.5`, `must be a whole number of seconds`},
		{`timeoutSeconds: 15s`, `must be a number, not text`},
		{`cardTimeoutSeconds: 604801`, `must be at most 604800`},
		{`account: other`, `/account line 4: "other" is not a key of accounts`},
		{`account: acme, runs: client`, `/account line 4: cannot go with runs: client`},
		{`description: "{{secret.K}}"`, `/description line 4: {{secret.K}} is allowed only in`},

		{`input: {properties: {n: {type: int}}}`, `/input/properties/n/type line 4: must be`},
		{input + `confirmIf: {required: [quantty]}`, `/confirmIf/required line 4: "quantty" is not one of input's properties; did you mean "quantity"?`},
		{`input: {properties: {a: {}}, required: [b]}`, `/input/required line 4: "b" is not one of input's properties`},
		{input + `editable: [qty]`, `/editable line 4: "qty" is not one of`},
		{input + `editable: [photo]`, `/editable line 4: "photo" is a file`},
		{input + `editable: [to], preview: look`, `/editable line 4: cannot go with preview`},

		{input + `confirmTemplate: "{{quantity}} {{to.city}} {{count}} {{preview.total}}", preview: look`, ``},
		{`confirmTemplate: "{{anything}}"`, ``},
		{input + `confirm: {body: "{{quantty}}"}`, `/confirm/body line 4: unknown slot {{quantty}}; did you mean {{quantity}}?`},
		{`confirmTemplate: "{{preview.total}}"`, `this action has no preview`},
		{`confirmTemplate: "{{result.total}}"`, `so there is no result`},
		{`confirmTemplate: "{{args.to}}"`, `did you mean {{to}}?`},
		{`confirmTemplate: "{{tapgate.user}}"`, `unknown slot {{tapgate.user}}`},
		{`confirmTemplate: "Add {{to}"`, `has a {{ that does not start a slot`},
		{`name: "Add {{to}}"`, `/name line 4: unknown slot {{to}}: none can be filled here`},
		{`confirm: {title: ` + strings.Repeat("é", 301) + `}`, `has 301 characters, and the limit is 300`},
		{`translations: {german: {}}`, `/translations/german line 4: "german" is not a language tag`},
		{`translations: {pt-BR: {}, pt-br: {}}`, `is the same language as "pt-BR"`},
		{`translations: {de: {risk: read}}`, `/translations/de/risk line 4: unknown key`},
		{input + `translations: {de: {confirm: {title: "{{menge}}"}}}`, `/translations/de/confirm/title line 4: unknown slot`},

		{`undo: {action: remove, args: {}}`, ``},
		{`undo: {action: remov, args: {}}`, `/undo/action line 4: this app has no action "remov"; did you mean "remove"?`},
		{`undo: {action: a, args: {}}`, `/undo/action line 4: must be another action`},
		{`undo: {action: remove, args: {id: /before/id}}`, `points into /before, so the action needs a before`},
		{`undo: {action: remove, args: {id: {value: 1, other: 2}}}`, `or a constant, such as {value: false}`},
		{`before: look`, `/before line 4: has no use`},
		{`before: remove, undo: {action: a, args: {id: /before/id}}`, `"remove" cannot be a before: it runs before the user approves`},
		{`budget: {seconds: 60}`, `must have calls, sum or both`},
		{`budget: {calls: 5}`, `seconds line 4: must be given`},
		{`budget: {calls: 0.5, sum: {n: 1}, seconds: 60}`, `must be a whole number, 1 or more`},
		{`budget: {sum: {amount: -1}, seconds: 60}`, `must be a number, 0 or more`},
		{`input: {properties: {amount: {}}}, budget: {sum: {amout: 1}, seconds: 60}`, `did you mean "amount"?`},
		{`undo: {action: remove}`, `/undo/args line 4: "args" is required`},
		{`undo: {action: remove, args: {id: result.id}}`, `/undo/args/id line 4: must be a JSON Pointer`},
		{`undo: {action: remove, args: {id: /id}}`, `/undo/args/id line 4: must be a JSON Pointer`},
		{`undo: {action: remove, args: {id: /args/~2}}`, `/undo/args/id line 4: must be a JSON Pointer`},
		{`undo: {action: remove, args: {}}, runs: client`, `"remove" must have runs: client too`},

		{`preview: remove`, `/preview line 4: "remove" cannot be a preview: it runs before the user approves`},
		{`preview: slow`, `must be at most 22`},
		{`preview: asks`, `needs a card of its own`},
		{`preview: local`, `must run on the server`},
		{`preview: mine`, `needs an account that this action does not`},
		{`preview: mine, account: acme`, ``},

		{`http: {method: patch, url: "https://a.example/{{id}}?k={{secret.K}}&u={{tapgate.user}}", body: [{n: "{{n}}"}]}`, ``},
		{`http: {url: "https://a.example"}`, `/http/method line 4: "method" is required`},
		{`http: {method: TRACE, url: "https://a.example"}`, `/http/method line 4: must be GET,`},
		{`http: {method: GET, url: "https://{{host}}/a"}`, `scheme and host must be literal`},
		{`http: {method: GET, url: "https://a.example{{path}}"}`, `scheme and host must be literal`},
		{`http: {method: GET, url: "https://a.example:{{port}}/"}`, `scheme and host must be literal`},
		{`http: {method: GET, url: "{{secret.URL}}"}`, `scheme and host must be literal`},
		{`http: {method: GET, url: "https://a.example/a/%2E./{{id}}"}`, `its path cannot hold ".."`},
		{`http: {method: GET, url: "https://a.example/#{{id}}"}`, `cannot hold a #fragment`},
		{`http: {method: GET, url: "https://a.example", body: {}}`, `/http/body line 4: cannot go with GET`},
		{`http: {method: GET, url: "https://a.example"}, runs: client`, `/http line 4: cannot go with runs: client`},
		{input + `http: {method: PUT, url: "https://a.example", body: {a: ["{{too}}"]}}`, `/http/body/a/0 line 4: unknown slot {{too}}; did you mean {{to}}?`},
		{`http: {method: PUT, url: "https://a.example", body: {"{{k}}": 1}}`, `a key cannot hold a slot`},
		{`http: {method: PUT, url: "https://a.example", headers: {idempotency-KEY: k}}`, `cannot be set: Tapgate sets it`},
		{`http: {method: PUT, url: "https://a.example", headers: {Host: b.example}}`, `/http/headers/Host line 4: the header Host cannot be set`},
		{`http: {method: PUT, url: "https://a.example", headers: {Authorization: k}}, account: acme`, `it carries the token of the account`},
		{`http: {method: PUT, url: "https://a.example", headers: {A: "1", a: "2"}}`, `is the same header as A`},
		{`http: {method: PUT, url: "https://a.example", headers: {A: "1\r\nB: 2"}}`, `cannot hold a line break`},
		{`http: {method: PUT, url: "https://a.example", headers: {"A B": c}}`, `is not a header's name`},
		{`http: {method: PUT, url: "https://a.example", headers: {X-HTTP-Method-Override: "{{m}}"}}`, `choose the method`},
	} {
		wantFault(t, head+"- {id: a, "+c[0]+"}"+others, c[1])
	}
}

func TestActionsNeedIdsOfTheirOwn(t *testing.T) {
	wantFault(t, head+"- id: a\n- id: a\n", `/actions/1/id line 5: "a" is already the id of the action on line 4`)
	wantFault(t, head+"- id: a b\n", `/actions/0/id line 4: must be 1 to 128 letters`)
	dotted := parse(t, head+"- id: a.b\n")
	twin := strings.TrimPrefix(dotted.Tool(dotted.Actions[0]), "shop__")
	wantFault(t, head+"- id: a.b\n- id: "+twin, "would have the same tool name as the action on line 4")
}

func TestAPreviewOnMCPNeedsAStatelessServer(t *testing.T) {
	const actions = "}\nid: a\nactions: [{id: pay, preview: quote}, {id: quote, risk: read}]"
	wantFault(t, "mcp: {url: 'https://a.example'"+actions, "mcp.protocol must be 2026-07-28 or later")
	wantFault(t, "mcp: {url: 'https://a.example', protocol: 2026-07-28"+actions, "")
}

func TestPlainHTTPNeedsTheOption(t *testing.T) {
	if got := faults("{id: a, actions: [], url: 'http://127.0.0.1:9/a'}", source.Options{AllowHTTP: true}); got != "" {
		t.Error(got)
	}
}
