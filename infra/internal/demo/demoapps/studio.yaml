id: studio
name: Studio
icon: $APPS/studio.svg
url: $APPS/studio
actions:
  - id: make_stickers
    name: Make stickers
    description: Draw die-cut stickers as PNG files. The same prompt always gives the same ones.
    risk: read
    input:
      type: object
      properties:
        prompt: {type: string, title: Theme, maxLength: 200}
        count: {type: integer, title: How many, minimum: 1, maximum: 6}
      required: [prompt]
