package app_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/sdk/app"
)

type Order struct {
	*Order // a type may embed itself
	refund
	Workspace string
	Payment   *refund           `json:"payment"`
	Lines     []refund          `json:"lines,omitempty"`
	ByShop    map[string]refund `json:"by_shop"`
	Kind      string            `json:"kind"`
	ID        int64             `json:"id"`
	Rate      float64           `json:"rate"`
	Extra     any               `json:"extra"`
	Later     json.RawMessage   `json:"later"`
}

func TestDecodeRefusesWhatWouldBeMisread(t *testing.T) {
	for text, cause := range map[string]string{
		`{"amount": 5, "Amount": 5000}`:                 "/amount and /Amount",
		`{"amount": 5, "amount": 5000}`:                 "/amount and /amount",
		` {"payment": {"amount": 5, "\u0041mount": 9}}`: "/payment/amount and /payment/Amount",
		`{"workspace": "a", "Workspace": "b"}`:          "/workspace and /Workspace",
		`{"later": [{"sum": 5, "ſum": 5000}]}`:          "/later/0/sum and /later/0/ſum",
		`{"AMOUNT": 5000}`:                              `/AMOUNT must be spelled "amount"`,
		`{"payment": {"Amount": 5000}}`:                 `/payment/Amount must be spelled "amount"`,
		`{"lines": [{}, {"Amount": 5000}]}`:             "/lines/1/Amount must",
		`{"by_shop": {"a": {"Amount": 5000}}}`:          "/by_shop/a/Amount must",
		`{"\u212Aind": "with the Kelvin sign"}`:         `must be spelled "kind"`,
		`{"rate": 9007199254740993}`:                    "/rate would be rounded",
		`{"extra": {"ids": [1234567890123456789]}}`:     "/extra/ids/0 would be rounded",
		`{"amount": `: "unexpected end",
	} {
		var got Order
		if err := app.Decode([]byte(text), &got); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %s", text, err, cause)
		}
	}
}

func TestDecodeFillsUntaggedFieldsAndKeepsDigits(t *testing.T) {
	const text = `{"workspace": "sales", "amount": 1.50, "id": 1234567890123456789, "rate": 0.10,
		"extra": 100000000000000000000, "later": 9007199254740993, "unlisted": 9007199254740993}`
	var o Order
	err := app.Decode([]byte(text), &o)
	got := fmt.Sprintln(o.Workspace, o.Amount, o.ID, o.Rate, o.Extra, string(o.Later), err)
	if want := "sales 1.50 1234567890123456789 0.1 1e+20 9007199254740993 <nil>\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
