import { ExactNumber } from "../client.js";

function decimalComma(locale: string): boolean {
  return (1.5).toLocaleString(locale).includes(",");
}

/**
 * Parses a number as a person types it in `locale`, and keeps every digit. Throws if it is not a number.
 * type="number" is avoided because it drops keys that it does not expect, so that "1,5" can become 15.
 */
export function parseLocalNumber(text: string, locale: string): ExactNumber {
  let digits = text
    .normalize("NFKC")
    .trim()
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace("٫", ".")
    .replace("−", "-")
    .replace(/^\+/, "");
  if (decimalComma(locale)) {
    // With a decimal comma, "1.000" may mean a thousand or one.
    if (/^-?[1-9]\d{0,2}\.\d{3}$/.test(digits)) throw new TypeError(digits);
    digits = digits.replace(",", ".");
  }
  digits = digits.replace(/^(-?)0*(\d)/, "$1$2").replace(/^-?(?=\.)/, "$&0");
  return new ExactNumber(digits);
}

/** Writes a number for `locale`, in a form that `parseLocalNumber` reads back. */
export function formatLocalNumber(value: unknown, locale: string): string {
  return decimalComma(locale) ? String(value).replace(".", ",") : String(value);
}
