import { type Child, fill, h } from "../dom.js";
import { button } from "../forms.js";

/** A group of controls in the editor, and a function that reads their current value. */
export interface Part<Value> {
  view: Child;
  read(): Value;
}

/** A list that the admin can add to and take from. */
export class Rows<Seed, Value> implements Part<Value[]> {
  readonly view: Child;
  readonly #list = h("div", { class: "rows" });
  readonly #parts = new Set<Part<Value>>();
  readonly #noun: string;
  readonly #make: (seed?: Seed) => Part<Value>;
  readonly #addButton: HTMLButtonElement;

  constructor(noun: string, make: (seed?: Seed) => Part<Value>, seeds: Seed[]) {
    this.#noun = noun;
    this.#make = make;
    this.#addButton = button(`Add ${noun}`, () => this.#add().querySelector("input")?.focus());
    this.view = [this.#list, h("div", {}, this.#addButton)];
    this.reset(seeds);
  }

  read(): Value[] {
    return [...this.#parts].map((part) => part.read());
  }

  reset(seeds: Seed[]): void {
    this.#parts.clear();
    fill(this.#list);
    for (const seed of seeds) this.#add(seed);
  }

  #add(seed?: Seed): HTMLElement {
    const part = this.#make(seed);
    const remove = (): void => {
      this.#parts.delete(part);
      row.remove();
      this.#addButton.focus();
      this.#list.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const removeButton = button("Remove", remove, {
      class: "quiet-danger",
      "aria-label": `Remove ${this.#noun}`,
    });
    const row = h("div", { class: "row", role: "group", "aria-label": this.#noun }, part.view, removeButton);
    this.#parts.add(part);
    this.#list.append(row);
    return row;
  }
}
