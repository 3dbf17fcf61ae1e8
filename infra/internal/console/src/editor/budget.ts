import { h } from "../dom.js";
import { field, input } from "../forms.js";
import { type Part, Rows } from "./rows.js";
import type { BudgetText, Sum } from "./values.js";

function sumRow(start?: Sum): Part<Sum> {
  const name = input(start?.name, { required: true, class: "code", placeholder: "amount" });
  const most = input(start?.most, { required: true, inputmode: "decimal" });
  return {
    view: [field("Sum of", name), field("At most", most)],
    read: () => ({ name: name.value, most: most.value }),
  };
}

export function budgetFields(start: BudgetText): Part<BudgetText> {
  const calls = input(start.calls, { inputmode: "numeric" });
  const seconds = input(start.seconds, { inputmode: "numeric" });
  const sums = new Rows("sum", sumRow, start.sums);
  const about =
    "The most that one user's untapped runs may add up to. Past it, the action asks. Leave it blank for the default.";
  return {
    view: [
      h("p", { class: "hint" }, about),
      h(
        "div",
        { class: "pair" },
        field("Most runs", calls, "Up to 500."),
        field("Period in seconds", seconds, "A day is 86400."),
      ),
      sums.view,
    ],
    read: () => ({ calls: calls.value, seconds: seconds.value, sums: sums.read() }),
  };
}
