import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import { findOnPath, installOnDebian, ran } from "./programs.js";

/** TAPGATE_CHROMIUM, else one on PATH, else Playwright's own download, if it is there. */
export function findChromium() {
  return (
    process.env.TAPGATE_CHROMIUM ||
    findOnPath("chromium", "chromium-browser", "google-chrome") ||
    [chromium.executablePath()].find(existsSync)
  );
}

export function installChromium() {
  if (findChromium()) return;
  installOnDebian("chromium");
  if (!findChromium()) ran("npx", "playwright", "install", "--no-shell", "chromium");
  if (!findChromium())
    throw new Error("Chromium could not be installed. Put it on PATH, or set TAPGATE_CHROMIUM.");
}
