export function find<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** A copy of a template, with text put into the places that `texts` names by selector. */
export function fromTemplate(template: string, texts: Record<string, string> = {}): HTMLElement {
  const copy = document.importNode(find("*", find<HTMLTemplateElement>(template).content), true);
  for (const [selector, text] of Object.entries(texts)) find(selector, copy).textContent = text;
  return copy;
}

/** The language of the cards. The demo's own text stays English. */
export const language = new URLSearchParams(location.search).get("lang") ?? "en";

export const direction = language === "ar" ? "rtl" : "ltr";
