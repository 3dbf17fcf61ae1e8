package demosite

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/sdk/agent"
)

// A scene is what the scripted agent does on hearing certain words.
type scene struct {
	Prompt string `json:"prompt"`
	Shows  string `json:"shows"`
	cue    string // a regular expression
	play   func(t *turn, ctx context.Context, heard []string) (reply string, err error)
}

// The last scene whose cue matches is played, since the first takes any product. One with no
// cue is a suggestion that another plays.
var scenes = []scene{
	{"Add oat milk", "Undo", `^(?:please )?(?:add|buy|get) (?:(\d{1,4}) )?(?:an? |some )?(.+?)(?: to (?:my|the) cart)?$`, (*turn).add},
	{"Shop for breakfast", "Undo all", `breakfast`, (*turn).breakfast},
	{"Add 12 bananas", "Edit on the card", "", nil},
	{"Check out", "Destructive", `check ?out|\bpay\b`, (*turn).checkout},
	{"Publish my post", "Approval", `publish|\bpost\b|blog`, (*turn).publish},
	{"Import contacts", "Form", `contacts?\b|\bimport\b`, (*turn).importContacts},
	{"Verify my address", "Link", `verify`, (*turn).verify},
	{"Make stickers", "Gallery", `(?:make|draw).*sticker`, (*turn).stickers},
	{"Print stickers", "Connect and consent", `\bprints?\b`, (*turn).print},
}

// turn is one message of the user's, and the invocations that come of it.
type turn struct {
	Text         string `json:"text"`
	Conversation string `json:"conversation"`
	ID           string `json:"turn"`
	Locale       string `json:"locale"`

	backend backend
}

func (b backend) chat(ctx context.Context, t turn) (any, error) {
	t.backend = b
	// A reload must not leave a turn half played. The page reads what ran from the history.
	reply, err := t.answer(context.WithoutCancel(ctx))
	if err != nil {
		reply = replyToError(err)
	}
	return reply, nil
}

func (t *turn) answer(ctx context.Context) (string, error) {
	text := strings.ToLower(strings.Trim(t.Text, " .!?"))
	for _, s := range slices.Backward(scenes) {
		if heard := regexp.MustCompile(s.cue).FindStringSubmatch(text); heard != nil && s.play != nil {
			return s.play(t, ctx, heard)
		}
	}
	return "That isn’t in my script. Try one of the suggestions, or “add 2 apples”.", nil
}

// propose invokes an action, and words the reply for where that leaves it.
func (t *turn) propose(ctx context.Context, p agent.Proposal, ifDone, ifWaiting string) (string, error) {
	made, err := t.invoke(ctx, p)
	if err != nil {
		return "", err
	}
	return replyTo(made, ifDone, ifWaiting), nil
}

func (t *turn) invoke(ctx context.Context, p agent.Proposal) (*agent.Invocation, error) {
	p.Conversation, p.Turn, p.Project, p.Locale = t.Conversation, t.ID, t.Conversation, t.Locale
	return t.backend.invoke(ctx, p)
}

func addition(product string, quantity int) agent.Proposal {
	say := "Added {{result.product}} to your cart"
	if quantity > 1 {
		say = "Added {{result.quantity}} × {{result.product}} to your cart"
	}
	return agent.Proposal{
		App: "grocer", Action: "add_to_cart", Args: map[string]any{"product": product, "quantity": quantity},
		Offered: []string{"add_to_cart", "remove_from_cart"}, Say: say,
	}
}

func (t *turn) add(ctx context.Context, heard []string) (string, error) {
	quantity, err := strconv.Atoi(cmp.Or(heard[1], "1"))
	if err != nil {
		return "", err
	}
	return t.propose(ctx, addition(heard[2], quantity), "Done. It can be taken back, so I didn’t need to ask.",
		"This one needs your approval. You can change the quantity on the card.")
}

func (t *turn) breakfast(ctx context.Context, _ []string) (string, error) {
	var added []string
	reply := "Toast, eggs and coffee. Take back any of them, or all at once."
	for _, product := range []string{"sourdough", "eggs", "coffee"} {
		made, err := t.invoke(ctx, addition(product, 1))
		switch {
		case err != nil:
			return stoppedAt(product, added, replyToError(err)), nil
		case made.State == agent.Waiting:
			reply = "Some of breakfast waits for your approval."
		case succeeded(made):
			added = append(added, product)
		default:
			return stoppedAt(product, added, replyTo(made, "", "")), nil
		}
	}
	return reply, nil
}

func (t *turn) checkout(ctx context.Context, _ []string) (string, error) {
	return t.propose(ctx, agent.Proposal{App: "grocer", Action: "checkout"}, "",
		"Paying can’t be undone, so it waits for you. The total comes from Grocer, not from me.")
}

func (t *turn) publish(ctx context.Context, _ []string) (string, error) {
	draft := jsonval.Value(`{"title": "Ten good breakfasts", "body": "Start with good bread, and the rest follows."}`)
	return t.propose(ctx, agent.Proposal{App: "blog", Action: "publish_post", Args: draft}, "",
		"Your draft is ready. Answer here, on your phone or in Blog’s own panel.")
}

func (t *turn) importContacts(ctx context.Context, _ []string) (string, error) {
	return t.propose(ctx, agent.Proposal{
		App: "contacts", Action: "import_contacts", Offered: []string{"import_contacts", "remove_import"},
		Say: "Imported {{result.structuredContent.imported}} contacts",
	}, "", "Contacts has a question for you first.")
}

func (t *turn) verify(ctx context.Context, _ []string) (string, error) {
	return t.propose(ctx, agent.Proposal{App: "contacts", Action: "verify_sender"},
		"Your address is verified.", "This happens on Contacts’ own page, so I never see what you enter.")
}

func stickerOrder() agent.Proposal {
	return agent.Proposal{App: "studio", Action: "make_stickers", Args: map[string]any{"prompt": "breakfast", "count": 4}}
}

func (t *turn) stickers(ctx context.Context, _ []string) (string, error) {
	return t.propose(ctx, stickerOrder(), "Here they are.", "")
}

func (t *turn) print(ctx context.Context, _ []string) (string, error) {
	drawn, err := t.lastStickers(ctx)
	if err != nil {
		return "", err
	}
	if !succeeded(drawn) {
		return "I have no stickers to print yet. " + replyTo(drawn, "", ""), nil
	}
	var result struct {
		Content []struct {
			Type string `json:"type"`
			ID   string `json:"id"`
		} `json:"content"`
	}
	if err := json.Unmarshal(drawn.Result, &result); err != nil {
		return "", err
	}
	var images []string
	for _, part := range result.Content {
		if part.Type == "file" {
			images = append(images, part.ID)
		}
	}
	return t.propose(ctx, agent.Proposal{App: "printshop", Action: "order_prints", Args: map[string]any{"images": images}}, "",
		"Printshop gets nothing until it has your account, your consent and your approval.")
}

// lastStickers finds those made earlier in the conversation, or has some made.
func (t *turn) lastStickers(ctx context.Context) (*agent.Invocation, error) {
	for past, err := range t.backend.agent.History(ctx, User, agent.Filter{Conversation: t.Conversation, App: "studio"}) {
		if err != nil || succeeded(past) {
			return past, err
		}
	}
	return t.invoke(ctx, stickerOrder())
}
