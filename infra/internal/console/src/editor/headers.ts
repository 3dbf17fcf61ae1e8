export function headerLines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

function nameOf(line: string): string {
  return line.replace(/:.*/, "").trim().toLowerCase();
}

/**
 * Copies a change to an action's headers to its inverse's, because an inverse that lacks the credential
 * would fail only when a user taps Undo. Headers that the admin added, changed or removed on the inverse
 * are left alone.
 */
export function followHeaders(inverse: string, before: string, after: string): string {
  const [had, copied] = [headerLines(inverse), headerLines(before)];
  const own = had.filter((line) => !copied.includes(line));
  const removed = copied.filter((line) => !had.includes(line));
  const overridden = [...own, ...removed].map(nameOf);
  return [...headerLines(after).filter((line) => !overridden.includes(nameOf(line))), ...own].join("\n");
}
