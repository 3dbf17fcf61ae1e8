id: blog
name: Blog
icon: $APPS/blog.svg
url: $APPS/blog
actions:
  - id: list_posts
    name: List posts
    description: List the posts on the user's blog, oldest first.
    risk: read
    input: {type: object, properties: {}}

  - id: publish_post
    name: Publish post
    description: Publish a post on the user's blog, and email it to their subscribers.
    idempotent: true
    input:
      type: object
      properties:
        title: {type: string, title: Title, minLength: 1, maxLength: 200}
        body: {type: string, title: Text}
      required: [title]
    editable: [title]
    confirm:
      title: Publish “{{title}}” to your blog?
      body: Anyone can read it straight away, and 1,204 subscribers get it by email.
      action: Publish
