import type { ExactNumber, Tapgate } from "@tapgate/web";
import { callBackend } from "./backend.js";
import { readAfterGaps } from "./gaps.js";
import { find, fromTemplate } from "./page.js";

type Amount = number | ExactNumber;

const RETRY_MS = 5000;

interface Cart {
  lines: { product: string; quantity: number; subtotal: Amount }[];
  total: Amount;
}

/** Shows the cart as Grocer has it, and reads it again whenever something may have changed it. */
export function showCart(client: Tapgate): void {
  let latest = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const readIn = (waitMs: number): void => {
    const mine = ++latest;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const cart = await callBackend<Cart | null>("cart").catch(() => null);
      if (mine !== latest) return;
      draw(cart);
      if (!cart) readIn(RETRY_MS);
    }, waitMs);
  };
  // Debounced, because a reload delivers every invocation at once.
  const readSoon = (): void => readIn(30);
  client.on("invocation", ({ app, action, state }) => {
    if (app === "grocer" && action !== "view_cart" && ["done", "failed", "unknown"].includes(state))
      readSoon();
  });
  readAfterGaps(client, readSoon);
}

function draw(cart: Cart | null): void {
  const lines = (cart?.lines ?? []).map(({ product, quantity, subtotal }) =>
    fromTemplate("#cart-line", {
      ".quantity": `${quantity}×`,
      ".product": product,
      ".price": `$${subtotal}`,
    }),
  );
  find("#cart-lines").replaceChildren(...lines);
  find("#cart-note").textContent = cart
    ? lines.length
      ? ""
      : "Your cart is empty."
    : "Grocer can’t be reached.";
  find("#cart-total").textContent = cart ? `$${cart.total}` : "";
}
