package registry_test

import (
	"testing"

	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/shared/secret"
	"github.com/tapgate-dev/tapgate/shared/store"
)

// The items are spelt out, so that renaming anything stored fails here.
func TestFormatOneStillOpensAndALaterOneIsLeftAlone(t *testing.T) {
	ctx, table := t.Context(), newTable(t)
	sealed := func(purpose, text string) string {
		return must.Get(secret.NewBox(secret.Fixed("root")).Seal(ctx, purpose, text))
	}
	put := func(partition, sort string, version int64, attributes map[store.Text]string) {
		change := store.Change{store.FormatVersion.To(version)}
		for name, value := range attributes {
			change = append(change, name.To(value))
		}
		must.Get(table.Apply(ctx, store.Key{Partition: partition, Sort: sort}, store.Move{Set: change}))
	}
	put("manifest", "M", 1, map[store.Text]string{"manifest": `{"id":"shop","actions":[{"id":"add"}]}`})
	put("registry", "app#shop", 1, map[store.Text]string{"manifest_item": "M", "doc": `{"digest":"d","off":true,"always_ask":{"add":true},"console":["add"],
		"signing":[{"sealed":"` + sealed("app-signing/shop", "whsec_app") + `"},{"sealed":"over","until":1}],
		"secrets":{"TOKEN":"` + sealed("app-secret/shop/TOKEN", "hunter2") + `"}}`})
	put("registry", "roster", 1, map[store.Text]string{"doc": `{"keys":{"` + store.Digest("tg_agent_k") + `":{"id":"key_1","kind":"agent","created":1}},
		"revoked_first":["` + store.Digest("tg_admin_k") + `"],
		"webhooks":{"host":{"url":"https://host.example","signing":[{"sealed":"` + sealed("webhook-signing/host", "whsec_hook") + `"}]}}}`})

	r := table.process()
	app := must.Get(r.App(ctx, "shop"))
	secrets := must.Get(r.Secrets(ctx, app))
	for what, holds := range map[string]bool{
		"settings":       app.Off && app.AlwaysAsks("add") && app.FromConsole("add") && app.Action("add") != nil,
		"revisions":      app.Draft().Revision() != "" && app.Draft().ActionRevision(app.Action("add")) != "",
		"app secrets":    must.Get(secrets.SigningSecrets())[0] == "whsec_app" && must.Get(secrets.Secret("TOKEN")) == "hunter2",
		"keys":           must.Get(r.FindKey(ctx, "tg_agent_k")) == "key_1" && must.Get(r.FirstKeyRevoked(ctx, "tg_admin_k")),
		"webhook secret": must.Get(r.WebhookSecrets(ctx, "host"))[0] == "whsec_hook",
	} {
		if !holds {
			t.Errorf("the %s did not survive", what)
		}
	}

	put("registry", "app#shop", 2, nil)
	if err := r.SetOff(ctx, "shop", false, "k"); err == nil {
		t.Error("an item of a later format was rewritten")
	}
}
