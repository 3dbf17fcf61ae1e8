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

/** Draws the server's parse of a Markdown body. Nothing in it loads anything. */
export function drawMarkdown(parent: HTMLElement, nodes: MarkdownNode[] = []): HTMLElement {
  for (const node of nodes) {
    if (typeof node === "string") {
      parent.append(node);
      continue;
    }
    const heads = node.type === "cell" && !parent.previousSibling;
    // A wide table scrolls by itself, which the keyboard must be able to do too.
    const holder =
      node.type === "table" ? parent.appendChild(h("div", { className: "wide", tabIndex: 0 })) : parent;
    drawMarkdown(holder.appendChild(heads ? h("th") : shell(node)), node.children);
  }
  return parent;
}

function shell({ type, url, start }: Exclude<MarkdownNode, string>): HTMLElement {
  const href = type === "link" && webURL(url);
  if (href) return Object.assign(link(href), { title: href });
  if (type === "list" && start !== undefined) return h("ol", { start });
  // A card does not know its place among the page's headings.
  if (type === "heading") return h("p", "heading");
  return h(TAGS.get(type) ?? "span");
}
