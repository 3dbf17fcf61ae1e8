package demoapps

import (
	"context"
	"crypto/rand"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	"net/http"
	"time"

	"github.com/tapgate-dev/tapgate/infra/standin/oauth"
	"github.com/tapgate-dev/tapgate/shared/function"
	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

func addPrintshop(a *Apps) error {
	grants := state[oauth.Grants]{a.db, "printshop-oauth"}
	shop := printshop{state[printOrders]{a.db, "printshop"}, &oauth.Provider{
		Name: "Printshop", ClientID: "tapgate-demo", ClientSecret: "demo-only",
		RedirectURL: a.config.URL + function.CallbackPath, TokenLife: 5 * time.Minute,
		Keep: func(change func(*oauth.Grants)) error {
			_, err := grants.change(&app.Call{Key: rand.Text()}, func(kept *oauth.Grants) (any, error) {
				change(kept)
				return nil, nil
			})
			return err
		},
	}}
	a.mux.Handle(Prefix+"printshop/oauth/", http.StripPrefix(Prefix+"printshop/oauth", shop.provider))

	handler := app.New(a.secrets("printshop"))
	app.Handle(handler, "list_orders", shop.list)
	app.Handle(handler, "order_prints", shop.order)
	return a.add("printshop", handler)
}

type printshop struct {
	orders   state[printOrders]
	provider *oauth.Provider
}

type printOrders []printOrder

type printOrder struct {
	ID     string   `json:"id"`
	Prints []string `json:"prints"`
}

func (p printshop) list(_ context.Context, call *app.Call, _ struct{}) (any, error) {
	if !p.provider.Accepts(call.AccessToken) {
		return nil, app.ErrBadToken
	}
	orders, err := p.orders.read(call.User)
	return map[string]any{"orders": append(printOrders{}, *orders...)}, err
}

func (p printshop) order(ctx context.Context, call *app.Call, args struct{ Images []app.File }) (any, error) {
	if !p.provider.Accepts(call.AccessToken) {
		return nil, app.ErrBadToken
	}
	var order printOrder
	for _, file := range args.Images {
		size, err := measureImage(ctx, file.URL)
		if err != nil {
			return nil, app.Refuse("%s could not be read as a PNG or JPEG image", file.Name)
		}
		order.Prints = append(order.Prints, fmt.Sprintf("%s, %d × %d", file.Name, size.Width, size.Height))
	}
	return p.orders.change(call, func(orders *printOrders) (any, error) {
		order.ID = fmt.Sprintf("P-%d", 1001+len(*orders))
		*orders = append(*orders, order)
		return map[string]any{"order": order, "_meta": app.Notice("Order placed", "Order **"+order.ID+"** is being printed.")}, nil
	})
}

func measureImage(ctx context.Context, link string) (image.Config, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return image.Config{}, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return image.Config{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	size, _, err := image.DecodeConfig(reply.Body)
	return size, err
}
