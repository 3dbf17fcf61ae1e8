package manifest

import (
	"strings"

	"github.com/tapgate-dev/tapgate/shared/jsonval"
	"github.com/tapgate-dev/tapgate/shared/text/decimal"
)

// currencies are ISO 4217's codes, indexed by the digits of their minor unit. x/text cannot
// serve: it has CLDR's digits for display, by which IDR and COP would be 100 times too large.
var currencies = [...]string{
	0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF",
	2: "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CNY COP " +
		"CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR " +
		"JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN " +
		"NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP " +
		"SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD UYU UZS VES WST XCD XCG YER ZAR ZMW ZWG",
	3: "BHD IQD JOD KWD LYD OMR TND",
}

// IsCurrency reports whether the text is an ISO 4217 code, in capitals.
func IsCurrency(code string) bool {
	_, ok := isoDigits(code)
	return ok
}

func isoDigits(code string) (digits int, ok bool) {
	for digits, codes := range currencies {
		if len(code) == 3 && isCapitals(code) && strings.Contains(codes, code) {
			return digits, true
		}
	}
	return 0, false
}

func isCapitals(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < 'A' || r > 'Z' })
}

// minorDigits is how many digits of an amount are its fraction, if that is certain. Stripe
// differs from ISO 4217 on three currencies, and any other app may be passing its amounts
// on. Its own documentation gives UGX both ways.
func (a *Action) minorDigits(code string) (digits int, certain bool) {
	isStripe := a.HTTP != nil && strings.HasPrefix(a.HTTP.URL, "https://api.stripe.com/")
	switch code {
	case "ISK":
		return 2, isStripe
	case "MGA":
		return 0, isStripe
	case "UGX":
		return 0, false
	default:
		return isoDigits(code)
	}
}

// moneyText writes an amount of minor units as "19.99 USD". Where the currency does not
// say how many digits those are, it names the unit instead of guessing. ok is false if
// the amount is no number, or the currency no code.
func (a *Action) moneyText(amount, currency jsonval.Value, locale string) (text string, ok bool) {
	const longestCode = 5 // USDC and its like
	plain, fits := plainNumber([]byte(jsonval.Text(amount)))
	number, isNumber := decimal.Parse(string(plain))
	code := strings.ToUpper(jsonval.String(currency))
	if !fits || !isNumber || len(code) > longestCode || !isCapitals(code) || code == "" && !isBlankValue(currency) {
		return "", false
	}
	digits, certain := a.minorDigits(code)
	switch {
	case certain:
		return figure(number, digits, locale) + " " + code, true
	case code == "":
		return figure(number, 0, locale) + " minor units", true
	default:
		return figure(number, 0, locale) + " minor units of " + code, true
	}
}

// figure writes a number with its point moved left by so many digits. Many readers take
// 1,500 for a fraction and 1.500 for thousands, so only English gets either.
func figure(number decimal.Number, digits int, locale string) string {
	whole, fraction, _ := strings.Cut(number.Abs().String(), ".")
	whole = strings.Repeat("0", max(digits+1-len(whole), 0)) + whole
	whole, fraction = whole[:len(whole)-digits], whole[len(whole)-digits:]+fraction

	separator := ","
	if language, _, _ := strings.Cut(strings.ToLower(locale), "-"); language != "en" && language != "" {
		separator = "\u00a0"
		if len(fraction) == 3 {
			fraction += "0"
		}
	}
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + separator + whole[at:]
	}
	if number != number.Abs() {
		whole = "-" + whole
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}

func isBlankValue(value jsonval.Value) bool { return jsonval.Absent(value) || string(value) == `""` }
