package app_test

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

type refund struct {
	Amount json.Number `json:"amount"`
}

func Example() {
	shop := app.New(app.Secret(os.Getenv("TAPGATE_SIGNING_SECRET")))
	app.Handle(shop, "refund", func(_ context.Context, call *app.Call, args refund) (any, error) {
		if args.Amount == "" {
			return nil, app.Refuse("Say how much to refund")
		}
		return map[string]any{"refunded": args.Amount, "to": call.User}, nil
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:8080", shop))
}

func ExampleGallery() {
	result := map[string]any{"_meta": app.Gallery("Your stickers", "Pick **one**.")}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
	// Output: {"_meta":{"chataway/card":{"body":"Pick **one**.","kind":"gallery","title":"Your stickers"}}}
}
