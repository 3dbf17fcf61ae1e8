export function headerLines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}

function nameOf(line: string): string {
  return line.replace(/:.*/, "").trim().toLowerCase();
}

/**
 * Carries a change of an action's headers over to its inverse's, since an inverse without the credential would fail
 * only at the user's tap. A header that the admin added to the inverse, changed there or took from it stays so.
 */
export function followHeaders(inverse: string, before: string, after: string): string {
  const [had, copied] = [headerLines(inverse), headerLines(before)];
  const own = had.filter((line) => !copied.includes(line));
  const removed = copied.filter((line) => !had.includes(line));
  const settled = [...own, ...removed].map(nameOf);
  return [...headerLines(after).filter((line) => !settled.includes(nameOf(line))), ...own].join("\n");
}
