package openapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/infra/internal/openapi"
	"github.com/tapgate-dev/tapgate/shared/manifest/arguments"
)

const requests = head + `
paths:
  /clash/{name}:
    patch:
      operationId: clash
      parameters: [{in: query, name: Name}, {in: header, name: X-Version, required: true}, {in: header, name: Sudo}]
      requestBody: {content: {application/json: {schema: {properties: {name: {type: [string, "null"]}, a.b: {const: 1}}}}}}
  /styles:
    get:
      operationId: styles
      parameters:
        - {in: query, name: tag, schema: {type: array}}
        - {in: query, name: ids, explode: false, schema: {type: array}}
        - {in: query, name: expand, style: deepObject, schema: {type: array}}
        - {in: query, name: filter, style: deepObject, schema: {type: object}}
        - {in: query, name: paging, schema: {properties: {page: {type: integer, exclusiveMinimum: 0}}}}
        - {in: query, name: piped, style: pipeDelimited, schema: {type: array}}
  /bodies:
    post:
      operationId: upload
      requestBody: {content: {multipart/form-data: {schema: {properties: {scans: {type: array, items: {contentMediaType: image/png}}}}}}}
    put:
      operationId: list
      requestBody: {required: true, content: {application/json: {schema: {type: array, items: {type: string}}}}}
    patch:
      operationId: either
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {oneOf: [{properties: {kind: {const: a}, a: {}}, required: [kind, a]}, {properties: {kind: {const: b}, b: true}, required: [kind]}]}
    delete: {operationId: bare}
  /raw: {post: {operationId: raw, requestBody: {content: {image/png: {}}}}, put: {operationId: words, requestBody: {content: {text/plain: {}}}}}
`

func TestArgumentsAreFlatAndSentWhereTheyBelong(t *testing.T) {
	d := draftOf(t, requests, openapi.Options{})
	d.want("clash", "http", `{"method":"PATCH","url":"https://shop.example/clash/{{name}}?Name={{query_Name}}",
		"headers":{"X-Version":"{{X-Version}}"},"body":{"name":"{{new_name}}","a.b":"{{a_b}}"}}`)
	d.want("clash", "input required", `["name","X-Version"]`)
	d.want("clash", "input properties new_name type", `["string","null"]`)
	d.want("styles", "http url", "https://shop.example/styles?tag={{tag}}&ids={{ids|csv}}&expand%5B%5D={{expand}}&filter={{filter}}&page={{page}}&piped={{piped}}")
	d.want("styles", "input properties page exclusiveMinimum", "0")
	d.want("styles", "input properties piped type", "string")
	d.want("upload", "input properties scans items format", "file")
	d.want("upload", "http headers Content-Type", "multipart/form-data")
	d.want("list", "http body", "{{body}}")
	d.want("either", "input", `{"type":"object","properties":{"kind":{"anyOf":[{"const":"a"},{"const":"b"}]},"a":{},"b":{}},"required":["kind"]}`)
	d.want("bare", "http body", "null")
	d.want("words", "http headers Content-Type", "text/plain")
	d.wantNote(`left out raw: its body is "image/png"`)
}

const swagger = `
swagger: "2.0"
host: shop.example
parameters:
  schema: {in: query, name: ids, type: array, items: {type: integer}}
  note: {in: formData, name: note, type: string}
paths:
  /a:
    get: {parameters: [{$ref: "#/parameters/schema"}, {in: query, name: n, type: integer, minimum: 0, exclusiveMinimum: true}]}
    post: {parameters: [{in: formData, name: scan, type: file, required: true}, {$ref: "#/parameters/note"}]}
    put: {parameters: [{in: body, name: body, schema: {$ref: "#/definitions/A"}}]}
    patch: {parameters: [{in: formData, name: note, type: string}]}
definitions:
  A: {properties: {b: {type: string, x-nullable: true, required: true}, c: {type: object, properties: []}}}
`

func TestSwagger2(t *testing.T) {
	d := draftOf(t, swagger, openapi.Options{})
	d.want("get_a", "http url", "https://shop.example/a?ids={{ids|csv}}&n={{n}}")
	d.want("get_a", "input properties", `{"ids":{"type":"array","items":{"type":"integer"}},"n":{"type":"integer","exclusiveMinimum":0}}`)
	d.want("post_a", "input", `{"type":"object","properties":{"note":{"type":"string"},"scan":{"type":"string","format":"file"}},"required":["scan"]}`)
	d.want("put_a", "input properties", `{"b":{"type":["string","null"]},"c":{"type":"object"}}`)
	d.want("patch_a", "http headers Content-Type", "application/x-www-form-urlencoded")
}

func TestARefOutsideIsNotFollowedAndCostsOnlyItsOperation(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("fetched", r.URL) }))
	defer server.Close()
	d := draftOf(t, head+strings.ReplaceAll(`
paths:
  /a: {post: {requestBody: {content: {application/json: {schema: {properties: {a: {$ref: "URL/a.json"}}}}}}}}
  /b: {get: {parameters: [{$ref: "testdata/notes.yaml#/paths/~1notes/get/parameters/0"}]}}
  /c: {$ref: "URL/c.json"}
  /d: {post: {requestBody: {$ref: "#/components/requestBodies/gone"}}}
  /e: {get: {responses: {200: {$ref: "URL/e.json"}}}}
`, "URL", server.URL), openapi.Options{})
	if len(d.Actions) != 1 || d.Action("get_e") == nil || strings.Count(d.notes, "is not followed") != 3 {
		t.Error(d.notes, d.text)
	}
	d.wantNote("leads nowhere")
}

func TestRecursiveAndHugeSchemasStayBounded(t *testing.T) {
	description := head + `
paths:
  /a: {post: {requestBody: {content: {application/json: {schema: {properties: {
    tree: {$ref: "#/components/schemas/Tree"}, loop: {$ref: "#/components/schemas/Loop"}, wide: {$ref: "#/components/schemas/W0"}}}}}}}}
components:
  schemas:
    Tree: {type: object, properties: {name: {type: string}, children: {type: array, items: {$ref: "#/components/schemas/Tree"}}}}
    Loop: {allOf: [{$ref: "#/components/schemas/Loop"}]}
    W60: {type: string}
`
	for i := range 60 { // 4^60 schemas, written out
		description += strings.ReplaceAll(fmt.Sprintf("    W%d: {type: object, allOf: [NEXT, NEXT], properties: {a: NEXT, b: NEXT, c: NEXT, d: NEXT}}\n", i),
			"NEXT", fmt.Sprintf(`{$ref: "#/components/schemas/W%d"}`, i+1))
	}
	d := draftOf(t, description, openapi.Options{})
	if len(d.text) > 10_000 {
		t.Errorf("the draft has %d bytes", len(d.text))
	}
	for args, fits := range map[string]bool{
		`{"tree":{"children":[{"children":[{"name":"deep"}]}]},"wide":{"a":{"a":{"a":{"a":{}}}}}}`: true,
		`{"tree":{"name":1}}`: false,
		`{"wide":{"a":1}}`:    false,
	} {
		if faults := arguments.CheckSchema(d.Action("post_a"), []byte(args)); (len(faults) == 0) != fits {
			t.Errorf("%s: %v", args, faults)
		}
	}
}

func TestNothingIsDraftedThatWouldBeSentInAnotherSpelling(t *testing.T) {
	d := draftOf(t, `
openapi: 3.0.0
servers: [{url: "https://shop.example"}]
paths:
  /logs:
    delete: {operationId: purge, parameters: [{in: query, name: filter, schema: {type: object}}]}
    get: {operationId: look, parameters: [{in: query, name: items, style: deepObject, schema: {type: array, items: {type: object}}}]}
    post: {operationId: tag, requestBody: {content: {application/x-www-form-urlencoded: {schema: {properties: {tags: {type: array}}}}}}}
    put: {operationId: nest, requestBody: {content: {application/x-www-form-urlencoded: {encoding: {tags: {style: deepObject}}, schema: {properties: {tags: {type: array}}}}}}}
  /issues:
    post:
      operationId: open
      requestBody: {content: {application/json: {schema: {properties: {title: {type: string}}}}}}
      responses: {"201": {content: {application/json: {schema: {properties: {id: {type: integer}, iid: {type: integer}}}}}}}
  /issues/{issue_iid}:
    delete: {operationId: drop, parameters: [{in: path, name: issue_iid, required: true, schema: {type: integer}}]}
`, openapi.Options{})
	d.wantNote(`left out purge: its parameter "filter"`)
	d.wantNote(`left out tag: its form has the list "tags"`)
	d.want("look", "http url", "https://shop.example/logs?items={{items}}")
	d.want("nest", "input properties tags type", "array")
	d.want("open", "undo args issue_iid", "/result/iid")
}
