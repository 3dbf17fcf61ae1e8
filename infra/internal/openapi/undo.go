package openapi

import (
	"net/http"
	"slices"
	"strings"
)

// An undo is a guess, from the shape of the API, at how a write is taken back.
type undo struct {
	inverse *action
	before  *action // for an edit
	args    []field // the inverse's, each with its pointer
}

// guessUndo returns nil where the description gives no ground for one.
func (p *planner) guessUndo(write *action) *undo {
	switch write.method {
	case http.MethodPatch, http.MethodPut:
		return p.undoEdit(write)
	case http.MethodPost:
		if saysItEdits(write) {
			return p.undoEdit(write)
		}
		return p.undoCreate(write)
	default:
		return nil
	}
}

// saysItEdits is for an API that edits with POST, which could as well submit or send.
func saysItEdits(write *action) bool {
	opening, _, _ := strings.Cut(write.description(), " ")
	return slices.ContainsFunc(strings.Split(write.id+"_"+snakeCase(opening), "_"), func(word string) bool {
		return slices.Contains([]string{"update", "updates", "edit", "edits", "modify", "modifies"}, word)
	})
}

// undoCreate deletes what was made, by an id from the result. It never goes by the arguments
// alone, as a PUT and DELETE of one address would: that could delete what was there before.
func (p *planner) undoCreate(create *action) *undo {
	made := p.result(create.operation)
	remove, beneath := p.deleteFor(create, made)
	if remove == nil {
		return nil
	}
	u, given, path := &undo{inverse: remove}, create.argsIn(inPath), remove.argsIn(inPath)
	for i, arg := range path {
		var from string
		switch same := slices.IndexFunc(given, func(other *argument) bool { return other.key == arg.key }); {
		case i == len(path)-1 && isIDLike(arg.key) && slices.ContainsFunc(create.argsIn(inBody), func(other *argument) bool { return other.key == arg.key && other.required }):
			// It links something that exists, and the link may have been there before.
		case i == len(path)-1:
			if from = p.identifier(arg, made.schema); from != "" {
				from = "/result" + made.at + from
			}
		case beneath && i < len(given):
			from = "/args/" + given[i].name
		case same >= 0:
			from = "/args/" + given[same].name
		default:
			if from = p.valueFor(arg, made.schema); from != "" {
				from = "/result" + made.at + from
			}
		}
		if from == "" {
			return nil
		}
		u.args = append(u.args, field{arg.name, from})
	}
	return u.withRequired(create, inQuery, inHeader, inBody, wholeBody)
}

// deleteFor finds the delete just beneath a collection or, failing that, the only one elsewhere
// whose address has the same noun and reads as the same named schema.
func (p *planner) deleteFor(create *action, made record) (remove *action, beneath bool) {
	if strings.HasSuffix(create.route(), "}") {
		return nil, false
	}
	if remove := p.at(http.MethodDelete, create.route()+"/{}"); remove != nil {
		return remove, true
	}
	for _, o := range p.all {
		if made.ref == "" || o.method != http.MethodDelete || o.noun() != create.noun() || !strings.HasSuffix(o.route(), "/{}") {
			continue
		}
		other, read := p.at(o.method, o.route()), p.at(http.MethodGet, o.route())
		// /teams/{id}/repos/{org}/{repo} reads as a repository too, but deleting it only unlinks one.
		if other == nil || other.operation != o || read == nil || p.result(read.operation).ref != made.ref || !sharesParents(create, o) {
			continue
		}
		if remove != nil {
			return nil, false
		}
		remove = other
	}
	return remove, false
}

// sharesParents reports whether each fixed segment of the delete's path is in the create's too.
func sharesParents(create *action, remove *operation) bool {
	segments := strings.Split(create.route(), "/")
	return !slices.ContainsFunc(strings.Split(remove.route(), "/"), func(s string) bool { return s != "{}" && !slices.Contains(segments, s) })
}

// undoEdit sends the write again, with the values that a read of the same address gave before it.
func (p *planner) undoEdit(edit *action) *undo {
	read := p.at(http.MethodGet, edit.route())
	if read == nil || read.path != edit.path || namedLikeAChange(read) {
		return nil
	}
	u, old, restorable := &undo{inverse: edit, before: read}, p.result(read.operation), false
	for _, arg := range edit.argsIn(inPath) {
		from := p.addressAfter(edit, arg, old)
		if from == "" {
			return nil
		}
		u.args = append(u.args, field{arg.name, from})
	}
	for _, arg := range edit.argsIn(inBody) {
		from := p.valueFor(arg, old.schema)
		switch {
		case from != "":
			from, restorable = old.at+from, true
		case old.at == pointer(arg.key): // the body has the reply's envelope
			from, restorable = old.at, true
		case arg.required || edit.method == http.MethodPut: // it could never be undone
			return nil
		default:
			// Nothing that fits is there, so a call that sets this asks and offers no Undo.
			// Left off the list, it would be called undone with this still changed.
			from = old.at + pointer(arg.key)
		}
		u.args = append(u.args, field{arg.name, "/before" + from})
	}
	if u.before = p.narrowed(read, edit); !restorable || u.before == nil {
		return nil
	}
	return u.withRequired(edit, inQuery, inHeader)
}

// addressAfter says where one of the path's arguments is found once the edit has run, since a
// rename moves what it edits. It returns "" if that cannot be known.
func (p *planner) addressAfter(edit *action, arg *argument, old record) string {
	if !strings.HasSuffix(strings.TrimSuffix(edit.path, "/"), "{"+arg.key+"}") || isIDLike(arg.key) {
		return "/args/" + arg.name
	}
	handle, members := p.identifier(arg, old.schema), edit.argsIn(inBody)
	renames := slices.IndexFunc(members, func(member *argument) bool {
		return pointer(strings.TrimPrefix(member.key, "new_")) == handle || handle == "/slug" && member.key == "name"
	})
	switch result := p.result(edit.operation); {
	case renames < 0:
		return "/args/" + arg.name
	case p.identifier(arg, result.schema) == handle:
		return "/result" + result.at + handle
	case members[renames].required && handle != "/slug":
		return "/args/" + members[renames].name
	default:
		return ""
	}
}

// narrowed returns the read as it can serve an edit, or nil. A before gets every argument that
// it lists, so one whose filter shares a name with the edit's is copied without its filters.
func (p *planner) narrowed(read, edit *action) *action {
	var needed []*argument
	clash := false
	for _, arg := range read.args {
		i := slices.IndexFunc(edit.args, func(other *argument) bool { return other.name == arg.name })
		if !arg.required {
			clash = clash || i >= 0 && edit.args[i].in != arg.in
		} else if i < 0 || edit.args[i].in != arg.in || !edit.args[i].required {
			return nil
		} else {
			needed = append(needed, arg)
		}
	}
	if !clash {
		return read
	}
	plain := *read
	plain.id, plain.args, plain.hidden = p.ids.claim(read.id+"_unfiltered"), needed, true
	return &plain
}

// withRequired passes on what the inverse requires in those places, and returns nil if the write lacks any.
func (u *undo) withRequired(write *action, places ...string) *undo {
	for _, arg := range u.inverse.args {
		if !arg.required || !slices.Contains(places, arg.in) {
			continue
		}
		i := slices.IndexFunc(write.args, func(other *argument) bool { return other.key == arg.key && other.in == arg.in && other.required })
		if i < 0 || strings.EqualFold(arg.key, "If-Match") { // the write's own tag is stale by then
			return nil
		}
		u.args = append(u.args, field{arg.name, "/args/" + write.args[i].name})
	}
	return u
}
