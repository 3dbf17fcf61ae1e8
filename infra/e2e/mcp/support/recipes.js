// Runs the servers of docs/mcp.md with the commands that the page gives.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listen } from "../../browser/support/listen.js";
import { expect } from "./fixtures.js";
import { HERE } from "./programs.js";

const PAGE = readFileSync(join(HERE, "../../../docs/mcp.md"), "utf8");

async function freePort() {
  const site = await listen(() => {});
  site.close();
  return new URL(site.url).port;
}

/** Starts the page's line that begins `npx <name>`, on another port. npx runs only what is installed here. */
export async function startRecipe(name, env) {
  const port = await freePort();
  const line = PAGE.split("\n").find((text) => text.startsWith(`npx ${name} `));
  expect(line).toContain("--host 127.0.0.1 ");
  const [command, ...args] = line.replace(/--port \d+/, `--port ${port}`).split(" ");
  const child = spawn(command, args, {
    cwd: HERE,
    detached: true, // a group of its own, so that its children end with it
    stdio: "ignore",
    env: {
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      npm_config_offline: "true",
      npm_config_yes: "false",
      npm_config_update_notifier: "false",
      ...env,
    },
  });
  const exited = once(child, "exit");
  const close = async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGTERM");
    await exited;
  };
  const url = `http://127.0.0.1:${port}/mcp`;
  try {
    await expect(() => fetch(url, { method: "OPTIONS" })).toPass({ timeout: 90_000 });
  } catch (error) {
    await close();
    throw error;
  }
  return { url, close };
}
