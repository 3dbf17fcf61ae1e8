import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installChromium } from "./chromium.js";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

export default function setup() {
  installChromium();
  return build();
}

/** Builds the server and the SDK. Workers inherit the variables that say where they are. */
export function build() {
  const run = (command, ...args) => execFileSync(command, args, { cwd: ROOT, stdio: "inherit" });
  if (!process.env.TAPGATE_BIN) {
    run("make", "--silent", "cli");
    process.env.TAPGATE_BIN = join(ROOT, "bin/tapgate");
  }
  const sdk = mkdtempSync(join(tmpdir(), "tapgate-sdk-"));
  run("go", "run", "./infra/internal/webbuild/pack", sdk);
  process.env.TAPGATE_SDK = sdk;
  return () => rmSync(sdk, { recursive: true });
}
