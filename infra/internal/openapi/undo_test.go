package openapi_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/infra/internal/openapi"
)

func TestACreateHasItsDeleteAndAnEditItsRead(t *testing.T) {
	d := draftOf(t, notesAPI(), openapi.Options{})
	d.want("create_note", "undo", `{"action":"delete_note","args":{"id":"/result/id"}}`)
	d.want("edit_note", "before", "get_note")
	d.want("edit_note", "undo", `{"action":"edit_note","args":{"id":"/args/id","title":"/before/title","colour":"/before/colour"}}`)
	d.want("delete_note", "undo", "")
}

const edits = head + `
x-ok: &ok {200: {content: {application/json: {schema: {properties: {data: {$ref: "#/components/schemas/Thing"}}}}}}}
x-body: &body {content: {application/json: {schema: {properties: {
  name: {type: string}, owner_id: {type: integer}, labels: {type: array, items: {type: integer}}, password: {type: string}}}}}}
paths:
  /things: {post: {responses: *ok}}
  /things/{name}:
    get: {operationId: get, responses: *ok, parameters: [{in: query, name: labels, schema: {type: string}}]}
    patch: {operationId: patch, requestBody: *body, responses: *ok}
    put: {operationId: put, requestBody: *body, responses: *ok}
    post: {operationId: submit, requestBody: *body, responses: *ok}
    delete: {}
  /customers: {post: {responses: *ok}}
  /customers/{customer}: {delete: {}, get: {responses: *ok}, post: {description: Updates it., requestBody: *body}}
  /orders: {post: {responses: *ok}}
  /orders/{order_id}: {delete: {}}
  /tags: {post: {responses: *ok}}
  /tags/{tag}: {delete: {parameters: [{in: path, name: tag, description: Name of the tag, schema: {type: string}}]}}
  /links: {post: {responses: *ok, requestBody: {content: {application/json: {schema: {properties: {thing_id: {type: string}}, required: [thing_id]}}}}}}
  /links/{thing_id}: {delete: {}}
  /stars/{id}: {put: {}, delete: {}}
components:
  schemas:
    Ref: {properties: {id: {type: integer}, name: {type: string}}}
    Thing:
      properties:
        id: {type: string}
        name: {type: string}
        owner: {$ref: "#/components/schemas/Ref"}
        labels: {type: array, items: {$ref: "#/components/schemas/Ref"}}
`

func TestAnEditListsAllThatItCanChange(t *testing.T) {
	d := draftOf(t, edits, openapi.Options{})
	// A rename moves the thing. The password points at nothing, so a call that sets it asks.
	d.want("patch", "undo args", `{"name":"/result/data/name","new_name":"/before/data/name",
		"owner_id":"/before/data/owner/id","labels":"/before/data/labels/*/id","password":"/before/data/password"}`)
	// The edit's labels must not filter the read.
	d.want("patch", "before", "get_unfiltered")
	d.want("get_unfiltered", "http url", "https://shop.example/things/{{name}}")
	d.want("get_unfiltered", "hidden", "true")
	d.want("post_customers_by_customer", "undo args customer", "/args/customer")
}

func TestADeleteIsAimedByWhatItsPathTakes(t *testing.T) {
	d := draftOf(t, edits, openapi.Options{})
	d.want("post_things", "undo args name", "/result/data/name")
	d.want("post_customers", "undo args customer", "/result/data/id")
	d.want("post_orders", "undo args order_id", "/result/data/id")
	d.want("post_tags", "undo args tag", "/result/data/name")
}

func TestNoUndoIsGuessedThatCouldLoseSomething(t *testing.T) {
	d := draftOf(t, edits, openapi.Options{})
	for _, id := range []string{
		"put",             // would wipe the password
		"submit",          // is no edit
		"post_links",      // may have been linked already
		"put_stars_by_id", // may have been starred already
	} {
		d.want(id, "undo", "")
	}
}
