id: contacts
name: Contacts
icon: $APPS/contacts.svg
mcp:
  url: $APPS/contacts
  protocol: "2026-07-28"
actions:
  - id: list_contacts
    name: List contacts
    description: List the contacts that the user has imported.
    risk: read
    input: {type: object, properties: {}}

  - id: import_contacts
    name: Import contacts
    description: Import contacts from a CSV file, or three samples if there is none. The user is asked where they go.
    idempotent: true
    input:
      type: object
      properties:
        csv: {type: string, format: file, title: Contacts file}
    confirmTemplate: Import your contacts
    undo:
      action: remove_import
      args: {import_id: /result/structuredContent/import_id}

  - id: remove_import
    name: Remove imported contacts
    description: Remove the contacts that one import added.
    idempotent: true
    input:
      type: object
      properties:
        import_id: {type: string, title: Import}
      required: [import_id]
    confirmTemplate: Remove the contacts that were imported

  - id: verify_sender
    name: Verify sender
    description: Send the user to a page where they verify the address that their mail comes from.
    risk: read
    input: {type: object, properties: {}}
