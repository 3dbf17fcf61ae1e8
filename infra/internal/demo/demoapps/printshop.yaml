id: printshop
name: Printshop
icon: $APPS/printshop.svg
url: $APPS/printshop
account: printshop
accounts:
  printshop:
    label: Printshop
    authorizeUrl: $APPS/printshop/oauth/authorize
    tokenUrl: $APPS/printshop/oauth/token
    clientId: tapgate-demo
    clientSecret: demo-only # a real manifest names an app secret here
    scopes: [orders]
actions:
  - id: list_orders
    name: List orders
    description: List the user's print orders, oldest first.
    risk: read
    input: {type: object, properties: {}}

  - id: order_prints
    name: Order prints
    description: Have images printed as stickers and posted to the user.
    idempotent: true
    input:
      type: object
      properties:
        images: {type: array, title: Images, minItems: 1, items: {type: string, format: file}}
      required: [images]
    confirm:
      title: Order prints of {{count}} stickers?
      body: Printshop starts on them at once, so the order cannot be cancelled.
      action: Order
