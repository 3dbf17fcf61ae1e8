package mcp

import (
	"bytes"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/call/mcp/sessions"
	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

const (
	// toolCacheTime is how long a tool that has become riskier can go unnoticed.
	toolCacheTime  = time.Minute
	maxCachedLists = 256
)

// toolRisks holds the risk that each tool's annotations state. It is "" for a tool that must be listed
// at every call: the SDK learns only from the list which arguments it must also send as headers.
type toolRisks map[string]manifest.Risk

// add notes the wanted tools on one page of a server's list. The first of a name counts.
func (r toolRisks) add(page jsonval.Value, wanted map[string]bool) {
	for _, listed := range jsonval.Members(page) {
		name := jsonval.String(jsonval.Get(listed, "name"))
		if _, noted := r[name]; noted || !wanted[name] {
			continue
		}
		var tool Tool
		if r[name] = ""; !bytes.Contains(listed, []byte("x-mcp-header")) && json.Unmarshal(pick(listed, "annotations"), &tool) == nil {
			r[name] = tool.Risk()
		}
	}
}

// noteRisksOf makes the transport note these tools' risks as the list passes, before it is trimmed to one tool.
func (t *transport) noteRisksOf(wanted map[string]bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wantedTools, t.risks = wanted, toolRisks{}
}

func (t *transport) noteRisks(message jsonval.Value) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.wantedTools != nil {
		t.risks.add(jsonval.Get(message, "result", "tools"), t.wantedTools)
	}
}

func (t *transport) takeRisks() toolRisks {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wantedTools = nil
	return t.risks
}

// toolCache is what this process has lately seen of servers' lists. A list is for one user, since
// servers list by who asks.
type toolCache struct {
	mu    sync.Mutex
	lists map[sessions.Scope]cachedList
}

type cachedList struct {
	risks   toolRisks
	untilMS int64 // by the wall clock, which goes on while a function is frozen
}

func anyConversation(scope sessions.Scope) sessions.Scope {
	scope.Conversation = ""
	return scope
}

// risk is "" if the tool must be listed.
func (c *toolCache) risk(scope sessions.Scope, tool string, now time.Time) manifest.Risk {
	c.mu.Lock()
	defer c.mu.Unlock()
	if list := c.lists[anyConversation(scope)]; now.UnixMilli() < list.untilMS {
		return list.risks[tool]
	}
	return ""
}

func (c *toolCache) put(scope sessions.Scope, risks toolRisks, listedAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lists == nil || len(c.lists) >= maxCachedLists {
		c.lists = map[sessions.Scope]cachedList{}
	}
	c.lists[anyConversation(scope)] = cachedList{risks, listedAt.Add(toolCacheTime).UnixMilli()}
}

func (c *toolCache) forget(scope sessions.Scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.lists, anyConversation(scope))
}
