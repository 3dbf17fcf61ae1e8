/** What draws as nothing, or as a space without being one. */
const UNSEEN = /(?! )[\p{Z}\p{C}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Writes an id so that no character of it is lost to the eye: `u_1` as it is, and `"u_1 "` in quotes. */
export function literal(id: string): string {
  if (id === visiblePart(id) && !/^"| {2}/.test(id)) return id;
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(id)
    .replace(UNSEEN, escaped)
    .replace(/ (?= )/g, escaped);
}

/** What the id looks like where it is shown as plain text. */
export function visiblePart(id: string): string {
  return id.replace(UNSEEN, "").trim();
}
