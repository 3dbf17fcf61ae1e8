//go:build gitea && unix

package gitea

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapgate-dev/tapgate/infra/e2e/deployed"
	"github.com/tapgate-dev/tapgate/infra/e2e/must"
	"github.com/tapgate-dev/tapgate/infra/e2e/world"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

const (
	secret = "AUTHORIZATION_HEADER_TOKEN"
	repo   = "/repos/ada/notes"
	inRepo = `"owner":"ada","repo":"notes",`
	// only is the whole of what the import is told. All of Gitea is over a manifest's limit.
	only = "issue,organization,repo_edit*,repo_create*,repo_update_topics,create_current_user_repo"
)

// A write is what a model would propose, and where Gitea shows its effect.
type write struct{ action, args, shownAt string }

var creates = []write{
	{"issue_create_issue", inRepo + `"title":"Buy milk","body":"Oat"`, repo + "/issues?state=all"},
	{"issue_create_comment", inRepo + `"index":1,"body":"Agreed"`, repo + "/issues/1/comments"},
	{"issue_create_label", inRepo + `"name":"urgent","color":"#ff0000"`, repo + "/labels"},
	{"issue_create_milestone", inRepo + `"title":"v3"`, repo + "/milestones"},
	{"issue_add_time", inRepo + `"index":1,"time":600`, repo + "/issues/1/times"},
	{"repo_create_branch", inRepo + `"new_branch_name":"spike"`, repo + "/branches"},
	{"repo_create_branch_protection", inRepo + `"rule_name":"release"`, repo + "/branch_protections"},
	{"repo_create_tag", inRepo + `"tag_name":"v0.9"`, repo + "/tags"},
	{"repo_create_tag_protection", inRepo + `"name_pattern":"stable-*","whitelist_usernames":["ada"]`, repo + "/tag_protections"},
	{"repo_create_release", inRepo + `"tag_name":"v2.0","name":"Second","draft":true`, repo + "/releases"},
	{"repo_create_hook", inRepo + `"type":"gitea","active":false,"config":{"url":"http://127.0.0.1:9/","content_type":"json"}`, repo + "/hooks"},
	{"create_current_user_repo", `"name":"scratch"`, "/user/repos"},
	{"org_create", `"username":"guild"`, "/orgs"},
	{"create_org_repo", `"org":"acme","name":"site"`, "/orgs/acme/repos"},
	{"org_create_label", `"org":"acme","name":"legal","color":"#0000ff"`, "/orgs/acme/labels"},
	{"org_create_team", `"org":"acme","name":"writers","permission":"read","units":["repo.code"]`, "/orgs/acme/teams"},
}

var edits = []write{
	{"issue_edit_issue", inRepo + `"index":1,"title":"Renamed","body":""`, repo + "/issues/1"},
	{"issue_edit_issue", inRepo + `"index":1,"state":"closed"`, repo + "/issues/1"},
	{"issue_edit_issue", inRepo + `"index":1,"milestone":2,"assignees":["ada"]`, repo + "/issues/1"},
	{"issue_edit_comment", inRepo + `"id":1,"body":"Second thoughts"`, repo + "/issues/comments/1"},
	{"issue_edit_label", inRepo + `"id":1,"name":"defect","color":"#00ff00"`, repo + "/labels/1"},
	{"issue_edit_milestone", inRepo + `"id":"2","title":"Someday","description":"No date"`, repo + "/milestones/2"},
	{"repo_edit", inRepo + `"description":"Private thoughts","website":"https://notes.example"`, repo},
	{"repo_edit", inRepo + `"name":"diary"`, "/user/repos"},
	{"repo_edit_release", inRepo + `"id":1,"name":"Renamed","prerelease":true`, repo + "/releases/1"},
	{"repo_edit_branch_protection", inRepo + `"name":"stable","required_approvals":2`, repo + "/branch_protections/stable"},
	{"repo_update_topics", inRepo + `"topics":["go","notes"]`, repo + "/topics"},
	{"org_edit", `"org":"acme","description":"Makers of everything"`, "/orgs/acme"},
	{"org_edit_label", `"org":"acme","id":2,"description":"Ask first"`, "/orgs/acme/labels/2"},
}

func seed(t *testing.T, g *gitea) {
	for _, step := range [][2]string{
		{"/user/repos", `{"name":"notes","description":"Notes","auto_init":true}`},
		{repo + "/labels", `{"name":"bug","color":"#aa0000"}`},
		{repo + "/milestones", `{"title":"v1"}`},
		{repo + "/milestones", `{"title":"v2","description":"Next"}`},
		{repo + "/issues", `{"title":"First","body":"Some words"}`},
		{repo + "/issues/1/comments", `{"body":"First thoughts"}`},
		{repo + "/releases", `{"tag_name":"v1.0","name":"First","body":"Notes"}`},
		{repo + "/branch_protections", `{"rule_name":"stable"}`},
		{"/orgs", `{"username":"acme","full_name":"Acme","description":"Makers","location":"Leeds"}`},
		{"/orgs/acme/labels", `{"name":"policy","color":"#00aa00","description":"Rules"}`},
	} {
		g.call(t, "POST", step[0], step[1])
	}
	g.call(t, "PATCH", repo+"/issues/1", `{"milestone":1}`)
}

func TestGitea(t *testing.T) {
	g, dir := startGitea(t), t.TempDir()
	seed(t, g)
	program, file := deployed.BuildCommand(t, dir), filepath.Join(dir, "gitea.yaml")
	tapgate := func(t *testing.T, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), program, args...)
		command.Env = append(os.Environ(), "TAPGATE_SECRET_"+secret+"=token "+g.token)
		out, err := command.CombinedOutput()
		if err != nil || strings.Contains(string(out), g.token) {
			t.Fatalf("tapgate %s failed, or showed the token: %v\n%s", args[0], err, out)
		}
		return string(out)
	}
	tapgate(t, "import", g.url+"/swagger.v1.json", "--only", only, "-o", file)
	tapgate(t, "check", "--strict", "--ignore", "plain-http", file)
	drafted := must.Get(os.ReadFile(file))
	trusted := regexp.MustCompile(`(?m)^ *confirm: .*# delete this once.*\n`).ReplaceAll(drafted, nil)

	t.Run("as drafted, each write asks and is undone", func(t *testing.T) { newGuard(t, g, drafted).undoEach(t, true) })
	t.Run("without its confirm, each runs at once and is undone", func(t *testing.T) { newGuard(t, g, trusted).undoEach(t, false) })

	t.Run("Undo leaves a later change alone", func(t *testing.T) {
		w := newGuard(t, g, trusted)
		id := w.invoke(t, "issue_edit_issue", inRepo+`"index":1,"title":"The agent's"`).Want("state", "done").Text("id")
		g.call(t, "PATCH", repo+"/issues/1", `{"title":"A colleague's"}`)
		w.user(t).Undo(id).OK().Want("state", "failed")
		if title := g.state(t, repo+"/issues/1").(map[string]any)["title"]; title != "A colleague's" {
			t.Errorf("the title is %q", title)
		}
	})

	t.Run("an edit of what Gitea does not return asks", func(t *testing.T) {
		newGuard(t, g, trusted).invoke(t, "issue_edit_issue", inRepo+`"index":1,"unset_due_date":true`).Want("state", "waiting")
	})

	t.Run("tapgate try", func(t *testing.T) {
		upload := filepath.Join(dir, "plan.txt")
		must.Do(os.WriteFile(upload, []byte("Plan"), 0o600))
		for _, args := range [][]string{
			{"issue_edit_issue", "index=1", "title=42"},
			{"issue_create_label", "name=trial", "color=#123456"},
			{"issue_create_issue_attachment", "index=1", "attachment=" + upload},
		} {
			out := tapgate(t, append(append([]string{"try", "--yes", file}, args...), "owner=ada", "repo=notes")...)
			if t.Log(out); !strings.Contains(out, "The state came back") {
				t.Errorf("%s did not say that the state came back", args[0])
			}
		}
	})
}

// A guard is a Tapgate with a draft of Gitea's loaded.
type guard struct {
	*world.World
	gitea *gitea
	app   *manifest.App
}

func newGuard(t *testing.T, g *gitea, draft []byte) *guard {
	w := &guard{world.New(t), g, must.Get(source.Parse(draft, source.Options{AllowHTTP: true}))}
	must.Do(w.RegisterApp(t.Context(), draft))
	must.Do(w.Service.Registry.SetSecret(t.Context(), w.app.ID, secret, "token "+g.token, "test"))
	return w
}

func (w *guard) user(t *testing.T) world.Client {
	user := w.User("u_1")
	user.T = t
	return user
}

func (w *guard) invoke(t *testing.T, id, args string) world.Reply {
	t.Helper()
	action, agent := w.app.Action(id), w.Agent
	if action == nil || action.Undo == nil {
		t.Fatalf("the draft has no %s with an undo", id)
	}
	agent.T = t
	return agent.Invoke(world.Object{
		"user": "u_1", "app": w.app.ID, "action": id, "args": jsonval.Value("{" + args + "}"), "offered": []string{id, action.Undo.Action},
	}).OK()
}

func (w *guard) undoEach(t *testing.T, asks bool) {
	for kind, writes := range map[string][]write{"create": creates, "edit": edits} {
		for _, write := range writes {
			t.Run(kind+"/"+write.action, func(t *testing.T) {
				before := w.gitea.state(t, write.shownAt)
				reply := w.invoke(t, write.action, write.args)
				if asks {
					if diff := cmp.Diff(before, w.gitea.state(t, write.shownAt)); diff != "" {
						t.Fatalf("it changed before the card was answered:\n%s", diff)
					}
					reply = w.user(t).Respond(reply.Card(), "accept").OK()
				}
				reply.Want("state", "done")
				if cmp.Equal(before, w.gitea.state(t, write.shownAt)) {
					t.Fatal("the write changed nothing, so its undo would prove nothing")
				}
				w.user(t).Undo(reply.Text("id")).OK().Want("state", "undone")
				if diff := cmp.Diff(before, w.gitea.state(t, write.shownAt)); diff != "" {
					t.Errorf("the state did not come back (-before +after):\n%s", diff)
				}
			})
		}
	}
}
