package demoapps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

func addGrocer(a *Apps) error {
	grocer, carts := app.New(a.secrets("grocer")), state[cart]{a.db, "grocer"}
	reading(grocer, carts, "search_products", searchProducts)
	reading(grocer, carts, "view_cart", (*cart).view)
	changing(grocer, carts, "add_to_cart", (*cart).add)
	changing(grocer, carts, "remove_from_cart", (*cart).remove)
	changing(grocer, carts, "checkout", (*cart).checkout)
	return a.add("grocer", grocer)
}

type product struct {
	name  string
	cents int
}

var products = []product{
	{"INNER GOODNESS Oat Milk 1L", 210},
	{"Sourdough Bread", 450},
	{"Free-Range Eggs", 395},
	{"Bananas", 160},
	{"Gala Apples", 280},
	{"Coffee Beans 500g", 1150},
	{"Dark Chocolate", 275},
	{"Olive Oil 750ml", 899},
	{"Sparkling Water 1L", 85},
}

func dollars(cents int) json.Number { return json.Number(fmt.Sprintf("%d.%02d", cents/100, cents%100)) }

func matching(query string) []product {
	return slices.DeleteFunc(slices.Clone(products), func(p product) bool {
		return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool {
			return !strings.Contains(strings.ToLower(p.name), word)
		})
	})
}

func searchProducts(_ *cart, args struct{ Query string }) any {
	found := []map[string]any{}
	for _, p := range matching(args.Query) {
		found = append(found, map[string]any{"product": p.name, "price": dollars(p.cents)})
	}
	return map[string]any{"products": found}
}

// cart gives each addition a line of its own, so that undoing one leaves the others.
type cart struct {
	Lines    []cartLine
	Revision int
	Orders   int
}

type cartLine struct {
	ID       string
	Product  string
	Quantity int
	Cents    int
}

func (l cartLine) shown() map[string]any {
	return map[string]any{"line_id": l.ID, "product": l.Product, "quantity": l.Quantity, "price": dollars(l.Cents), "subtotal": dollars(l.Cents * l.Quantity)}
}

func (c *cart) sum() (items int, total json.Number) {
	cents := 0
	for _, line := range c.Lines {
		items, cents = items+line.Quantity, cents+line.Cents*line.Quantity
	}
	return items, dollars(cents)
}

func (c *cart) view(struct{}) any {
	lines := []map[string]any{}
	for _, line := range c.Lines {
		lines = append(lines, line.shown())
	}
	items, total := c.sum()
	return map[string]any{"lines": lines, "items": items, "total": total, "revision": c.Revision}
}

type addition struct {
	Product  string
	Quantity float64 // JSON Schema counts 2.0 as an integer
}

func (c *cart) add(_ *app.Call, args addition) (any, error) {
	found := matching(args.Product)
	if len(found) == 0 {
		return nil, app.Refuse("Grocer does not sell %q", args.Product)
	} else if len(found) > 1 {
		return nil, app.Refuse("%q could be %s or %s", args.Product, found[0].name, found[1].name)
	}
	c.Revision++
	line := cartLine{fmt.Sprintf("line_%d", c.Revision), found[0].name, cmp.Or(int(args.Quantity), 1), found[0].cents}
	c.Lines = append(c.Lines, line)
	result := line.shown()
	_, result["total"] = c.sum()
	return result, nil
}

type removal struct {
	LineID string `json:"line_id"`
}

func (c *cart) remove(_ *app.Call, args removal) (any, error) {
	i := slices.IndexFunc(c.Lines, func(line cartLine) bool { return line.ID == args.LineID })
	if i < 0 {
		return nil, app.Refuse("That item is no longer in your cart")
	}
	result := c.Lines[i].shown()
	c.Lines = slices.Delete(c.Lines, i, i+1)
	c.Revision++
	_, result["total"] = c.sum()
	return result, nil
}

func (c *cart) checkout(call *app.Call, _ struct{}) (any, error) {
	var quote struct{ Revision int }
	if app.Decode(call.Preview, &quote) != nil || quote.Revision != c.Revision {
		return nil, app.Refuse("Your cart has changed since that total was shown, so nothing was charged")
	}
	if len(c.Lines) == 0 {
		return nil, app.Refuse("Your cart is empty")
	}
	items, total := c.sum()
	c.Lines, c.Revision, c.Orders = nil, c.Revision+1, c.Orders+1
	order := fmt.Sprintf("A-%d", 1041+c.Orders)
	return map[string]any{
		"order": order, "items": items, "total": total,
		"_meta": app.Notice("Order "+order+" placed", fmt.Sprintf("You paid **$%s**. This is a demo, so no money moved.", total)),
	}, nil
}
