package manifest_test

import (
	"strings"
	"testing"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/manifest"
)

func TestMoneyIsExactOrNamesItsUnit(t *testing.T) {
	const stripe = "https://api.stripe.com/v1/refunds"
	for _, c := range []struct{ amount, currency, locale, url, want string }{
		{`1999`, `"usd"`, "", "", "19.99 USD"},
		{`5`, `"EUR"`, "de", "", "0.05 EUR"},
		{`0`, `"EUR"`, "", "", "0.00 EUR"},
		{`-100000`, `"EUR"`, "en-GB", "", "-1,000.00 EUR"},
		{`"1999"`, `"jpy"`, "", "", "1,999 JPY"},
		{`1999`, `"jpy"`, "de", "", "1\u00a0999 JPY"},
		{`1500`, `"KWD"`, "en", "", "1.500 KWD"},
		{`1500`, `"KWD"`, "de-AT", "", "1.5000 KWD"},
		{`150000`, `"idr"`, "", "", "1,500.00 IDR"},
		{`19.99`, `"usd"`, "", "", "0.1999 USD"},
		{`1.5e3`, `"usd"`, "", "", "15.00 USD"},
		{`9007199254740993`, `"usd"`, "", "", "90,071,992,547,409.93 USD"},
		{`500`, `"isk"`, "", stripe, "5.00 ISK"},
		{`500`, `"mga"`, "", stripe, "500 MGA"},
		{`500`, `"ugx"`, "", stripe, "500 minor units of UGX"},
		{`500`, `"isk"`, "", "", "500 minor units of ISK"},
		{`500`, `"btc"`, "", "", "500 minor units of BTC"},
		{`500`, `null`, "", "", "500 minor units"},
		{`null`, `"usd"`, "", "", ""},
		{`"19,99"`, `"usd"`, "", "", "fault"},
		{`"1e999999"`, `"usd"`, "", "", "fault"},
		{`[1]`, `"usd"`, "", "", "fault"},
		{`500`, `"D EUR"`, "", "", "fault"},
		{`500`, `840`, "", "", "fault"},
	} {
		action := &manifest.Action{Confirm: &manifest.Confirm{Body: "{{amount|money:currency}}"}, HTTP: &manifest.HTTP{URL: c.url}}
		got := action.Words(c.locale, with(`{"amount":`+c.amount+`,"currency":`+c.currency+`}`))
		if got.Fault != "" {
			got.Body = "fault"
		}
		if got.Body != c.want {
			t.Errorf("%s %s: got %q, want %q", c.amount, c.currency, got.Body, c.want)
		}
	}
}

func TestNoArgumentStandsInForACodeOrForThePreviewsCurrency(t *testing.T) {
	action := &manifest.Action{Preview: "quote", ConfirmTemplate: "{{fee|money:USD}} and {{preview.total|money:preview.currency}}"}
	slots := with(`{"fee":100,"USD":"JPY","preview":{"currency":"JPY"}}`)
	for preview, want := range map[string]string{
		`{"total":250,"currency":"eur"}`: "1.00 USD and 2.50 EUR",
		`{"total":250}`:                  "",
		`{"total":"","currency":"eur"}`:  "",
	} {
		if slots.Preview = jsonval.Value(preview); action.Words("", slots).Summary() != want {
			t.Errorf("%s: got %+v", preview, action.Words("", slots))
		}
	}
}

func TestADateKeepsItsZone(t *testing.T) {
	action := &manifest.Action{ConfirmTemplate: "{{due|date}}"}
	for due, want := range map[string]string{
		`"2027-03-05T14:30:00+05:45"`:   "2027-03-05 14:30 UTC+05:45",
		`"2027-03-05T23:59:07.5-08:00"`: "2027-03-05 23:59:07.5 UTC-08:00",
		`"2027-03-05T00:00:00Z"`:        "2027-03-05 00:00 UTC",
		`1800000000`:                    "2027-01-15 08:00 UTC",
		`"1800000000"`:                  "2027-01-15 08:00 UTC",
		`1800000000000`:                 "1800000000000",
		`20270305`:                      "20270305",
		`"2027-03-05"`:                  "2027-03-05",
		`"2027-03-05T14:30:00"`:         "2027-03-05T14:30:00",
		`"2027-02-30T00:00:00Z"`:        "2027-02-30T00:00:00Z",
		`"now\n"`:                       "now",
	} {
		if got := action.Words("", with(`{"due":`+due+`}`)).Line; got != want {
			t.Errorf("%s: got %q, want %q", due, got, want)
		}
	}
}

func TestALongTextNeverCutsAnAmountOrAZone(t *testing.T) {
	action := &manifest.Action{Confirm: &manifest.Confirm{Action: "{{note}} {{n|money:USD}} {{at|date}}"}}
	got := action.Words("", with(`{"n":123456,"at":"2027-03-05T14:30:00+01:00","note":"`+strings.Repeat("x", 99)+`"}`))
	if !strings.HasSuffix(got.Label, "… 1,234.56 USD 2027-03-05 14:30 UTC+01:00") {
		t.Errorf("got %q", got.Label)
	}
}
