id: grocer
name: Grocer
icon: $APPS/grocer.svg
url: $APPS/grocer
actions:
  - id: search_products
    name: Search products
    description: Find products by name. With no query, list them all.
    risk: read
    input:
      type: object
      properties:
        query: {type: string, title: Query}

  - id: view_cart
    name: View cart
    description: List what is in the user's cart, with its total in dollars.
    risk: read
    input: {type: object, properties: {}}

  - id: add_to_cart
    name: Add to cart
    description: Add a product to the user's cart.
    idempotent: true
    input:
      type: object
      properties:
        product: {type: string, title: Product, minLength: 1}
        quantity: {type: integer, title: Quantity, minimum: 1, maximum: 99}
      required: [product, quantity]
    confirmTemplate: Add {{quantity}} × {{product}} to your cart
    confirmIf:
      properties:
        quantity: {minimum: 10}
      required: [quantity]
    editable: [quantity]
    undo:
      action: remove_from_cart
      args: {line_id: /result/line_id}
    translations:
      de:
        name: In den Warenkorb
        confirmTemplate: "{{quantity}} × {{product}} in den Warenkorb legen"

  - id: remove_from_cart
    name: Remove from cart
    description: Take one line out of the user's cart.
    idempotent: true
    input:
      type: object
      properties:
        line_id: {type: string, title: Line}
      required: [line_id]
    confirmTemplate: Take this item out of your cart

  - id: checkout
    name: Check out
    description: Pay for everything in the user's cart.
    risk: destructive
    idempotent: true
    input: {type: object, properties: {}}
    preview: view_cart
    confirm:
      title: Pay ${{preview.total}} for your groceries?
      body: Your card is charged now, and the order cannot be cancelled.
      action: Pay
