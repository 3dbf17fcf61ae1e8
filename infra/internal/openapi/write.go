package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
)

const preamble = `# A draft, made from the API's description. Before you apply it:
#  - Delete the actions that the agent should not have.
#  - Check each risk, which comes from the method. A read runs without asking the user.
#  - Every undo is a guess. Test it with tapgate try. Then delete that action's confirm,
#    and it runs at once and offers Undo.
#  - Reword each card to say what it costs and who will see it, and run tapgate check.
`

// write marks as left out an action whose arguments cannot be written.
func (p *planner) write(actions []*action) []byte {
	out := &draft.Writer{}
	out.WriteString(preamble)
	name := cmp.Or(manifest.Plain(strings.TrimSuffix(jsonval.String(p.find("#/info/title")), " API"), 60), p.ID, "The app")
	out.Line(0, "id: %s", draft.Scalar(cmp.Or(p.ID, draft.AppID(name))))
	out.Line(0, "name: %s", draft.Scalar(name))
	writeAccounts(out, name, actions)
	out.Line(0, "actions:")
	for i, a := range actions {
		input, notes, err := p.input(a.args)
		if err != nil {
			p.leftOut[a.operation] = err
			continue
		}
		if i > 0 {
			out.Line(0, "")
		}
		out.Line(1, "- id: %s", draft.Scalar(a.id))
		out.Line(2, "name: %s", draft.Scalar(a.name()))
		out.Line(2, "description: %s", draft.Scalar(a.description()))
		out.Line(2, "risk: %s", a.risk())
		if a.hidden {
			out.Line(2, "hidden: true # only an undo needs it")
		}
		if account := a.account(); account != "" {
			out.Line(2, "account: %s", draft.Scalar(account))
		}
		writeCard(out, a, name)
		writeUndo(out, a.undo)
		for _, note := range notes {
			out.Line(2, "# %s", draft.Quote(note))
		}
		out.Value(2, "input:", input)
		writeRequest(out, a)
	}
	return out.Bytes()
}

func writeAccounts(out *draft.Writer, label string, actions []*action) {
	accounts := slices.DeleteFunc(usedCredentials(actions), func(c credential) bool { return c.flow == nil })
	if len(accounts) > 0 {
		out.Line(0, "accounts:")
	}
	for _, c := range accounts {
		out.Account(c.account(), c.secret, manifest.Account{
			Label: label, Scopes: c.scopes,
			AuthorizeURL: within(actions[0].server, c.flow.AuthorizationURL), TokenURL: within(actions[0].server, c.flow.TokenURL),
		}, false)
	}
}

// within resolves an address that is relative to the API's.
func within(server, address string) string {
	if base, err := url.Parse(server + "/"); err == nil {
		if whole, err := base.Parse(address); err == nil {
			return whole.String()
		}
	}
	return address
}

// writeCard keeps the title apart from confirm, so that it stays as the summary once that is deleted.
func writeCard(out *draft.Writer, a *action, app string) {
	why := ""
	switch {
	case a.reads() && !namedLikeAChange(a):
		return
	case a.reads():
		why = " # its name suggests a change, although its method does not"
	case a.undo != nil:
		why = " # delete this once you have tried the undo"
	}
	if title := a.title(); title != "" {
		out.Line(2, "confirmTemplate: %s", draft.Template(title))
	}
	out.Line(2, "confirm: {body: %s, action: %s}%s", draft.Quote(a.body(app)), a.button(), why)
}

func writeUndo(out *draft.Writer, u *undo) {
	if u == nil {
		return
	}
	if u.before != nil {
		out.Line(2, "before: %s", draft.Scalar(u.before.id))
	}
	out.Line(2, "undo:")
	out.Line(3, "action: %s", draft.Scalar(u.inverse.id))
	out.Line(3, "args:")
	for _, arg := range u.args {
		out.Line(4, "%s: %s", draft.Scalar(arg.key), draft.Quote(arg.template))
	}
}

func writeRequest(out *draft.Writer, a *action) {
	out.Line(2, "http:")
	out.Line(3, "method: %s", a.method)
	out.Line(3, "url: %s", draft.Template(a.url()))
	headers, members, whole := a.fields(inHeader), a.fields(inBody), a.fields(wholeBody)
	if a.mediaType != jsonType && len(members)+len(whole) > 0 {
		headers = append(headers, field{"Content-Type", draft.Inert(a.mediaType)})
	}
	writeFields(out, "headers:", headers)
	switch {
	case len(members) > 0:
		writeFields(out, "body:", members)
	case len(whole) > 0:
		out.Line(3, "body: %s", draft.Template(whole[0].template))
	case !a.reads():
		out.Line(3, "body: null")
	}
}

func writeFields(out *draft.Writer, lead string, fields []field) {
	if len(fields) > 0 {
		out.Line(3, "%s", lead)
	}
	for _, f := range fields {
		out.Line(4, "%s: %s", draft.Scalar(f.key), draft.Template(f.template))
	}
}
