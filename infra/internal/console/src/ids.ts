/** Characters that are invisible, or look like a space without being one. */
const INVISIBLE = /(?! )[\p{Z}\p{C}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Writes an id so that every character can be seen: `u_1` as it is, and `"u_1 "` in quotes. */
export function unambiguous(id: string): string {
  if (id === visiblePart(id) && !/^"| {2}/.test(id)) return id;
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(id)
    .replace(INVISIBLE, escaped)
    .replace(/ (?= )/g, escaped);
}

/** What the id looks like where it is shown as plain text. */
export function visiblePart(id: string): string {
  return id.replace(INVISIBLE, "").trim();
}
