import { ExactNumber } from "../client.js";

function decimalComma(locale: string): boolean {
  return (1.5).toLocaleString(locale).includes(",");
}

/**
 * A number as a person types it in `locale`, with every digit kept. Number inputs are not used
 * because they drop keys that they do not expect, so that "1,5" can become 15. Throws if it is no number.
 */
export function typedNumber(text: string, locale: string): ExactNumber {
  let digits = text
    .normalize("NFKC")
    .trim()
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace("٫", ".")
    .replace("−", "-")
    .replace(/^\+/, "");
  if (decimalComma(locale)) {
    // Here "1.000" may mean a thousand or one.
    if (/^-?[1-9]\d{0,2}\.\d{3}$/.test(digits)) throw new TypeError(digits);
    digits = digits.replace(",", ".");
  }
  digits = digits.replace(/^(-?)0*(\d)/, "$1$2").replace(/^-?(?=\.)/, "$&0");
  return new ExactNumber(digits);
}

/** A number's digits, as `typedNumber` reads them back. */
export function numberToType(value: unknown, locale: string): string {
  return decimalComma(locale) ? String(value).replace(".", ",") : String(value);
}
