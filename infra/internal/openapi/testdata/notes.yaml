openapi: 3.0.3
info: {title: Notes API, version: "1"}
servers: [{url: "https://notes.example/v1"}]
security: [{apiToken: []}]
paths:
  /notes:
    get:
      operationId: listNotes
      tags: [notes]
      summary: List notes
      parameters:
        - {name: title, in: query, schema: {type: string}}
      responses:
        200: {description: The notes, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Note"}}}}}
    post:
      operationId: createNote
      tags: [notes]
      summary: Create a note
      requestBody:
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/Note"}, {required: [title]}]
      responses:
        201: {$ref: "#/components/responses/Note"}
  /notes/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer, maximum: 9007199254740993}}
    get:
      operationId: getNote
      tags: [notes]
      summary: Get a note
      responses:
        200: {$ref: "#/components/responses/Note"}
    patch:
      operationId: editNote
      tags: [notes]
      summary: Edit a note
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}
      responses:
        200: {$ref: "#/components/responses/Note"}
    delete:
      operationId: deleteNote
      tags: [notes]
      summary: Delete a note
      responses:
        204: {description: Deleted}
components:
  securitySchemes:
    apiToken: {type: http, scheme: bearer}
  responses:
    Note: {description: A note, content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
  schemas:
    Note:
      type: object
      properties:
        id: {type: integer, readOnly: true}
        title: {type: string}
        colour: {type: string, nullable: true, default: yellow}
