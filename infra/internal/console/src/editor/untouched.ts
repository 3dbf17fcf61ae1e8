import { jsonText } from "./values.js";

function isObject(value: unknown): value is Record<string, unknown> {
  return !!value && Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * Returns `edited`, with each part that the admin left alone exactly as it was saved. Controls do not give
 * back all that they are filled with: a one-line input drops line breaks, for one. So a part counts as left
 * alone if it is the same in `opened`, which is what the controls gave before anything was typed.
 */
export function keepUntouched<Value>(saved: Value, opened: Value, edited: Value): Value {
  if (jsonText(opened) === jsonText(edited)) return saved;
  if (!isObject(saved) || !isObject(opened) || !isObject(edited)) return edited;
  const members = Object.keys({ ...edited, ...saved }).map((key) => [
    key,
    keepUntouched(saved[key], opened[key], edited[key]),
  ]);
  return Object.fromEntries(members);
}
