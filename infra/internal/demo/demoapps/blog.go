package demoapps

import (
	"fmt"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

func addBlog(a *Apps) error {
	handler, blogs := app.New(a.secrets("blog")), state[blog]{a.db, "blog"}
	reading(handler, blogs, "list_posts", (*blog).list)
	changing(handler, blogs, "publish_post", (*blog).publish)
	return a.add("blog", handler)
}

const subscribers = 1204

type blog struct{ Posts []post }

type post struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Body  string `json:"body"`
}

func (b *blog) list(struct{}) any { return map[string]any{"posts": append([]post{}, b.Posts...)} }

func (b *blog) publish(_ *app.Call, draft post) (any, error) {
	draft.ID = fmt.Sprintf("post_%d", len(b.Posts)+1)
	b.Posts = append(b.Posts, draft)
	return map[string]any{"id": draft.ID, "title": draft.Title, "emailed": subscribers}, nil
}
