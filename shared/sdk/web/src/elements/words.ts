import { LANGUAGES, TRANSLATIONS } from "./translations.js";

/** The key of one of the elements' own labels or messages. */
export type Word = keyof typeof TRANSLATIONS;

export type Words = Record<Word, string>;

/** Words by language tag, such as `en` or `pt-BR`. */
export type Dictionary = Record<string, Partial<Words>>;

export interface Translator {
  (word: Word, slots?: Record<string, string | number>): string;
  /** A tag that Intl accepts. */
  locale: string;
}

/**
 * Translates into the language `tag`. Each word falls back from the region to the language, and then to
 * English.
 */
export function translator(tag: string, replaced: Dictionary = {}): Translator {
  let locale: Intl.Locale;
  try {
    locale = new Intl.Locale(tag.replace("_", "-"));
  } catch {
    locale = new Intl.Locale("en");
  }
  const { language, baseName } = locale;
  const translate: Translator = (word, slots = {}) => {
    // A later server may send a state or a caveat that this build has no word for.
    const own = TRANSLATIONS[word] ?? TRANSLATIONS.unknown;
    const text =
      replaced[baseName]?.[word] ??
      replaced[language]?.[word] ??
      own[LANGUAGES.indexOf(language)] ??
      replaced.en?.[word] ??
      own[0];
    return text.replace(/{(\w+)}/g, (slot, name) => slots[name]?.toLocaleString(translate.locale) ?? slot);
  };
  translate.locale = String(locale);
  return translate;
}
