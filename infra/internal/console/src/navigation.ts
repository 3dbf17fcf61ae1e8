let drawPage = async (): Promise<void> => {};

export function onReload(draw: () => Promise<void>): void {
  drawPage = draw;
}

/** Draws the page again, from the server. */
export function reload(): Promise<void> {
  return drawPage();
}

/** Goes to a page, such as "apps/grocer". */
export function go(page: string): void {
  if (location.hash === `#/${page}`) void reload();
  else location.hash = `#/${page}`;
}

/** The page that the address names, and its filters. */
export function here(): { page: string; filters: URLSearchParams } {
  const [page, query] = location.hash.slice(2).split("?");
  return { page: page || "actions", filters: new URLSearchParams(query) };
}

/** Puts filters in the address, so that they outlast a reload and can be passed on. */
export function setFilters(page: string, filters: URLSearchParams): void {
  history.replaceState(null, "", `#/${page}${filters.size ? `?${filters}` : ""}`);
}
