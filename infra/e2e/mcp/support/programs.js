import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const HERE = fileURLToPath(new URL("..", import.meta.url));

export const ON_LOOPBACK = ["--import", "./support/loopback.js"];

export const run = promisify(execFile);

/** Starts a server, with an empty environment, that prints its address. */
export async function startProgram(command, ...args) {
  const child = spawn(command, args, { cwd: HERE, env: {}, stdio: ["ignore", "pipe", "ignore"] });
  for await (const line of createInterface(child.stdout)) {
    if (!line.startsWith("http://")) continue;
    return { url: line, close: () => child.kill("SIGKILL") };
  }
  throw new Error(`${command} ${args.join(" ")} ended without listening`);
}

/** Registers what `tapgate import` makes of an MCP server, and returns the app's id. */
export async function importApp(server, url, { flags = [], edit = (draft) => draft } = {}) {
  const id = `a${randomUUID().slice(0, 8)}`;
  const { stdout } = await run(process.env.TAPGATE_BIN, ["import", url, "--id", id, ...flags], { env: {} });
  await server.admin("PUT", `/v1/admin/apps/${id}`, edit(stdout), { "Content-Type": "application/yaml" });
  return id;
}
