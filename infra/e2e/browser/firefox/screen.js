import { expect } from "@playwright/test";

const CONTROLS = "button, input, select, textarea";

/** Runs in the page. It returns the first visible match whose name fits, and otherwise throws the names that it saw. */
function findNamed(selector, pattern) {
  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => (e.shadowRoot ? [e, ...within(e.shadowRoot)] : [e]));
  const nameOf = (e) => {
    const label = e.ariaLabelledByElements?.[0] ?? e.labels?.[0] ?? e;
    return (e.ariaLabel ?? label.textContent).replace(/\*\s*$/, "").trim(); // less a required field's star
  };
  const visible = within(document).filter((e) => e.matches(selector) && e.checkVisibility());
  const isWanted = (name) => (pattern.text ? name === pattern.text : new RegExp(pattern.source).test(name));
  const found = visible.find((e) => isWanted(nameOf(e)));
  if (!found)
    throw new Error(`No ${pattern.text ?? pattern.source} among ${JSON.stringify(visible.map(nameOf))}`);
  return found;
}

/** A Puppeteer page as a person uses it: by the words on it, through every shadow root. */
export class Screen {
  constructor(page) {
    this.page = page;
  }

  /** Waits for an element whose name is the text or matches the expression, through any navigation. */
  async find(name, selector = CONTROLS) {
    const pattern = name instanceof RegExp ? { source: name.source } : { text: name };
    let found;
    await expect(async () => {
      found = await this.page.evaluateHandle(findNamed, selector, pattern);
    }).toPass({ timeout: 30_000 });
    return found;
  }

  expectStatus(text) {
    return this.find(text, "[role=status]");
  }

  /** Clicks once the control has been seen to be still. Cards refuse a tap that comes sooner. */
  async tap(name, how) {
    const control = await this.find(name);
    await control.scrollIntoView();
    let stillLooks = 0;
    const look = async () => {
      stillLooks = (await control.evaluate((e) => !!e.closest(".moving"))) ? 0 : stillLooks + 1;
      return stillLooks;
    };
    await expect.poll(look, { intervals: [60] }).toBe(3);
    await control.click(how);
  }

  /** Types over whatever the field holds. */
  async type(name, text) {
    const field = await this.find(name);
    await field.click({ count: 3 });
    await field.type(text);
  }

  async live() {
    await this.page.waitForFunction(() => window.client?.status === "live");
  }
}
