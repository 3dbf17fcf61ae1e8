import type { MarkdownNode } from "../../index.js";
import { h, link, webURL } from "../dom.js";

const TAGS = new Map<string, keyof HTMLElementTagNameMap>([
  ["paragraph", "p"],
  ["list", "ul"],
  ["item", "li"],
  ["quote", "blockquote"],
  ["code_block", "pre"],
  ["rule", "hr"],
  ["break", "br"],
  ["em", "em"],
  ["strong", "strong"],
  ["code", "code"],
  ["table", "table"],
  ["row", "tr"],
  ["cell", "td"],
]);

/** Draws a Markdown body that the server has parsed. It has no images, so it makes no requests. */
export function drawMarkdown(parent: HTMLElement, nodes: MarkdownNode[] = []): HTMLElement {
  for (const node of nodes) {
    if (typeof node === "string") {
      parent.append(node);
      continue;
    }
    const isHeaderCell = node.type === "cell" && !parent.previousSibling;
    // A wide table scrolls by itself, which the keyboard must be able to do too.
    const holder =
      node.type === "table" ? parent.appendChild(h("div", { className: "wide", tabIndex: 0 })) : parent;
    drawMarkdown(holder.appendChild(isHeaderCell ? h("th") : elementFor(node)), node.children);
  }
  return parent;
}

function elementFor({ type, url, start }: Exclude<MarkdownNode, string>): HTMLElement {
  const href = type === "link" && webURL(url);
  if (href) return Object.assign(link(href), { title: href });
  if (type === "list" && start !== undefined) return h("ol", { start });
  // Not an h1 to h6, because a card does not know its level among the page's headings.
  if (type === "heading") return h("p", "heading");
  return h(TAGS.get(type) ?? "span");
}
