import type { FileInfo } from "../../index.js";
import { button, foreign, h, link, picture, say, webURL } from "../dom.js";
import { faultWord } from "../outcomes.js";
import type { Frame, Part } from "./part.js";
import { revealed } from "./value.js";

export function drawFiles(frame: Frame): HTMLElement | false {
  const items = frame.files().map((file, i) => {
    const extension = /\.(\w{1,4})$/.exec(file.name)?.[1] ?? "";
    const face = [picture("thumbnail", extension, file.thumbnail_url), revealed(file.name)];
    const href = webURL(file.url);
    if (!href) return h("li", {}, ...face, h("p", "error", file.error && frame.t("unavailable")));
    const anchor = link(href, ...face);
    anchor.onpointerdown = anchor.onfocus = () => {
      anchor.href = webURL(frame.files()[i]?.url) ?? href;
    };
    return h("li", {}, anchor, h("p", "hint", foreign(size(file, frame.t.locale))));
  });
  return items.length > 0 && h("ul", "files", ...items);
}

function size({ size }: FileInfo, locale: string): string {
  const [unit, bytes] = size < 1e3 ? ["byte", 1] : size < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  const unitDisplay = bytes > 1 ? "short" : "long";
  return (size / bytes).toLocaleString(locale, {
    style: "unit",
    unit,
    unitDisplay,
    maximumFractionDigits: 1,
  });
}

const PLACES = ["library", "project"] as const;

export function gallery(frame: Frame): Part {
  const { t, client } = frame;
  const whole = frame.files().filter((file) => file.url);
  const status = h("p", { role: "status", className: "hint" });
  const saved = new Set<(typeof PLACES)[number]>();
  const drawStatus = (): void => say(status, [...saved].map((to) => t(`saved_${to}`)).join(" · "));
  const savers = PLACES.map((to) =>
    button(t(`save_${to}`), "", async () => {
      frame.warn();
      say(status, t("working"));
      try {
        for (const file of whole) await client?.saveFile(file.id, to);
        saved.add(to);
      } catch (error) {
        frame.warn(faultWord(error));
      }
      drawStatus();
    }),
  );
  const recall = async (): Promise<void> => {
    let places = [...PLACES];
    for (const { id } of whole) {
      const file = await client?.file(id);
      places = places.filter((to) => file?.saved_to?.includes(to));
      if (!places.length) return;
    }
    for (const to of places) saved.add(to);
    drawStatus();
  };
  if (!whole.length) return { content: [drawFiles(frame)] };
  // If the files cannot be read the card claims nothing, and saving again does no harm.
  recall().catch(() => {});
  return { content: [drawFiles(frame), frame.buttons(...savers, status)] };
}
