package source_test

import "testing"

func TestTheRulesOfFormatsAndEncodings(t *testing.T) {
	const post = `http: {method: POST, url: "https://a.example/`
	for _, c := range [][2]string{
		{post + `{{ids|csv}}?a={{ids | csv}}&b={{where|json}}", headers: {X-Ids: "{{ids|csv}}"}}`, ``},
		{post + `{{a|b}}"}, input: {properties: {"a|b": {}}}`, ``},
		{post + `?a={{ids|cvs}}"}`, `unknown slot {{ids|cvs}}: a format here is csv or json`},
		{post + `?a={{id|csv}}"}, input: {properties: {ids: {}}}`, `did you mean {{ids}}?`},
		{post + `?a={{due|date}}"}`, `a format here is csv or json`},
		{post + `?a={{ids|csv:x}}"}`, `csv takes nothing after it`},
		{post + `?a={{secret.K|json}}"}`, `only an argument`},
		{post + `", headers: {content-type: multipart/form-data}, body: "{{a}}"}`, `must be an object`},
		{post + `", headers: {Content-Type: text/plain; charset=latin1}, body: "{{a}}"}`, `must be utf-8`},
		{post + `", pick: [/items/*/id], replyHeaders: [Link]}`, ``},
		{post + `", pick: [items]}`, `/http/pick/0 line 4: must be a JSON Pointer`},
		{post + `", replyHeaders: ["a b"]}`, `is not a header's name`},
		{post + `", replyHeaders: [set-cookie]}`, `holds credentials`},
		{`confirmTemplate: "{{a|money:USD}} {{a|money:to.currency}} {{due|date}}"`, ``},
		{`confirmTemplate: "{{a|money}}"`, `money takes a currency`},
		{`confirmTemplate: "{{a|money:usd}}"`, `money takes a currency`},
		{`confirmTemplate: "{{a|money:UDS}}"`, `money takes a currency`},
		{`confirmTemplate: "{{a|money:preview.currency}}"`, `money takes a currency`},
		{`confirmTemplate: "{{a|money:curency}}", input: {properties: {a: {}, currency: {}}}`, `money takes a currency`},
		{`confirmTemplate: "{{a|csv}}"`, `a format here is money or date`},
	} {
		wantFault(t, head+"- {id: a, "+c[0]+"}\n", c[1])
	}
}
