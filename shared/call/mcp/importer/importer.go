// Package importer drafts a manifest from an MCP server's tools, for a person to
// review. Nothing that the server wrote can be more than text in the draft.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/call/mcp"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
	"github.com/tapgate-dev/tapgate/shared/manifest/draft"
	"github.com/tapgate-dev/tapgate/shared/manifest/schema/convert"
	"github.com/tapgate-dev/tapgate/shared/manifest/source"
)

const preamble = `# A draft, made from what the server says of itself. Before you apply it:
#  - Delete the actions that the agent should not have.
#  - Check each risk. A read runs without asking the user.
#  - Give each write an undo, or a confirm that says what will happen.
#  - Run tapgate check.
`

// Draft is a server to write a manifest for, with how it was reached.
type Draft struct {
	ID     string // from the server's name, if empty
	URL    string
	Header http.Header // written as secrets' names, never as values
	Server *mcp.Server
}

// YAML returns the manifest, and notes for the person who reviews it. A tool that
// a manifest cannot hold is left out, with the reason.
func (d Draft) YAML() (text []byte, warnings []string, err error) {
	tools := slices.Clone(d.Server.Tools)
	var leftOut []string
	for _, fault := range slices.Backward(faultsIn(d.write(tools))) {
		if i, ok := actionOf(fault); ok && tools[i] != nil {
			leftOut = append(leftOut, fmt.Sprintf("left out %s: %s", draft.Quote(tools[i].Name), draft.Quote(fault.Detail)))
			tools[i] = nil
		}
	}
	slices.Reverse(leftOut)
	if tools = slices.DeleteFunc(tools, func(tool *mcp.Tool) bool { return tool == nil }); len(tools) == 0 {
		return nil, leftOut, errors.New("the server has no tools that can be imported")
	}
	text, warnings = d.write(tools), leftOut
	for _, fault := range faultsIn(text) {
		warnings = append(warnings, fmt.Sprintf("mend line %d: %s", fault.Line, draft.Quote(fault.Pointer+" "+fault.Detail)))
	}
	for _, name := range slices.Sorted(maps.Keys(d.Header)) {
		warnings = append(warnings, fmt.Sprintf("set the app's secret %s to the whole value of the %s header", draft.SecretName(name), name))
	}
	for _, line := range leftOut {
		text = fmt.Appendf(text, "\n# %s\n", line)
	}
	return text, warnings, nil
}

func faultsIn(text []byte) []source.Fault {
	return source.Load(text, source.Options{AllowHTTP: true}).Faults
}

func actionOf(fault source.Fault) (int, bool) {
	rest, ok := strings.CutPrefix(fault.Pointer, "/actions/")
	index, _, _ := strings.Cut(rest, "/")
	i, err := strconv.Atoi(index)
	return i, ok && err == nil
}

func (d Draft) write(tools []*mcp.Tool) []byte {
	out := &draft.Writer{}
	out.WriteString(preamble)
	id := cmp.Or(d.ID, draft.AppID(d.Server.Name))
	out.Line(0, "id: %s", draft.Scalar(id))
	out.Line(0, "name: %s", draft.Scalar(cmp.Or(d.Server.Title, d.Server.Name, id)))
	for _, icon := range d.Server.Icons {
		if strings.HasPrefix(icon.Source, "https://") {
			out.Line(0, "icon: %s", draft.Scalar(icon.Source))
			break
		}
	}
	out.Line(0, "mcp:")
	out.Line(1, "url: %s", draft.Scalar(d.URL))
	out.Line(1, "protocol: %s", draft.Quote(d.Server.Protocol))
	if len(d.Header) > 0 {
		out.Line(1, "headers:")
	}
	for _, name := range slices.Sorted(maps.Keys(d.Header)) {
		out.Line(2, `%s: "{{secret.%s}}"`, draft.Scalar(name), draft.SecretName(name))
	}
	if address, err := url.Parse(d.URL); err == nil {
		out.Line(0, "# domains: [%s] # where the files that it links to may be downloaded from", address.Hostname())
	}
	out.Line(0, "actions:")
	for i, tool := range tools {
		if i > 0 {
			out.Line(0, "")
		}
		out.Line(1, "- id: %s", draft.Scalar(tool.Name))
		out.Line(2, "name: %s", draft.Scalar(cmp.Or(tool.Title, tool.Annotations.Title, nameFrom(tool.Name))))
		if tool.Description != "" {
			out.Line(2, "description: %s", draft.Scalar(tool.Description))
		}
		risk, reason := riskOf(tool)
		out.Line(2, "risk: %s # %s", risk, reason)
		if !jsonval.Absent(tool.Input) {
			input, notes := convert.Schema(tool.Input)
			for _, note := range notes {
				out.Line(2, "# %s", draft.Quote(note))
			}
			out.Value(2, "input:", input)
		}
	}
	return out.Bytes()
}

// riskOf follows MCP's defaults, which assume the worst of a tool with no annotations.
func riskOf(tool *mcp.Tool) (risk manifest.Risk, reason string) {
	switch hints := tool.Annotations; {
	case hints.ReadOnly != nil && *hints.ReadOnly:
		return manifest.Read, "the server says that it only reads"
	case hints.Destructive == nil:
		return manifest.Destructive, "the server does not say"
	case *hints.Destructive:
		return manifest.Destructive, "the server says so"
	default:
		return manifest.Write, "the server says that it destroys nothing"
	}
}

func nameFrom(id string) string {
	words := regexp.MustCompile(`([a-z])([A-Z])|[_.-]+`).ReplaceAllString(id, "$1 $2")
	if words = strings.ToLower(strings.TrimSpace(words)); words == "" {
		return id
	}
	return strings.ToUpper(words[:1]) + words[1:]
}
