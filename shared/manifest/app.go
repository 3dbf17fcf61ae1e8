// Package manifest is what an app declares, and the rules that follow from
// that alone. It does no I/O.
package manifest

import "github.com/tapgate-dev/tapgate/shared/jsonval"

// App is a service that an agent can act on.
type App struct {
	ID       string             `json:"id"`
	Name     string             `json:"name,omitempty"`
	Icon     string             `json:"icon,omitempty"`
	URL      string             `json:"url,omitempty"`
	MCP      *MCP               `json:"mcp,omitempty"`
	Domains  []string           `json:"domains,omitempty"`
	Account  string             `json:"account,omitempty"`
	Accounts map[string]Account `json:"accounts,omitempty"`
	Actions  []*Action          `json:"actions"`
}

// Risk is how much an action can change.
type Risk string

// The risks, from least to most.
const (
	Read        Risk = "read"
	Write       Risk = "write"
	Destructive Risk = "destructive"
)

// Exceeds reports whether r is the greater risk. One that is not known counts
// as the greatest.
func (r Risk) Exceeds(other Risk) bool { return r.rank() > other.rank() }

func (r Risk) rank() int {
	switch r {
	case Read:
		return 0
	case Write:
		return 1
	default:
		return 2
	}
}

// Where an action runs.
const (
	OnServer = "server"
	OnClient = "client" // in a handler of the user's SDK
)

// Action is one thing that an app can do. Defaults are filled in.
type Action struct {
	ID                 string                 `json:"id"`
	Name               string                 `json:"name,omitempty"`
	Description        string                 `json:"description,omitempty"`
	Risk               Risk                   `json:"risk,omitempty"`
	Hidden             bool                   `json:"hidden,omitzero"` // from agents: it serves only as an inverse, a preview or a before
	Input              jsonval.Value          `json:"input,omitzero"`
	Confirm            *Confirm               `json:"confirm,omitzero"`
	ConfirmTemplate    string                 `json:"confirmTemplate,omitempty"`
	ConfirmIf          jsonval.Value          `json:"confirmIf,omitzero"`
	Budget             *Budget                `json:"budget,omitzero"`
	Undo               *Undo                  `json:"undo,omitempty"`
	Before             string                 `json:"before,omitempty"`
	Preview            string                 `json:"preview,omitempty"`
	Editable           []string               `json:"editable,omitempty"`
	Translations       map[string]Translation `json:"translations,omitempty"`
	Runs               string                 `json:"runs,omitempty"`
	HTTP               *HTTP                  `json:"http,omitempty"`
	Idempotent         bool                   `json:"idempotent,omitzero"`
	TimeoutSeconds     int                    `json:"timeoutSeconds,omitzero"`
	CardTimeoutSeconds int                    `json:"cardTimeoutSeconds,omitzero"`
	Account            string                 `json:"account,omitempty"`
}

// Confirm is the wording of an action's card. "always" is a Confirm with none.
// It encodes as {}, which omitempty would drop, and the card with it.
type Confirm struct {
	Title  string `json:"title,omitempty"`
	Body   string `json:"body,omitempty"`
	Action string `json:"action,omitempty"`
}

// Translation is an action's wording in one language.
type Translation struct {
	Name            string   `json:"name,omitempty"`
	ConfirmTemplate string   `json:"confirmTemplate,omitempty"`
	Confirm         *Confirm `json:"confirm,omitzero"`
}
