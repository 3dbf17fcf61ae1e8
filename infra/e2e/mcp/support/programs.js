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

/**
 * Registers what `tapgate import` makes of an MCP server, and returns the app's id. As an admin would,
 * it opens the sign-in address and sets the client's secret, if the command prints them.
 */
export async function importApp(server, url, { flags = [], edit = (draft) => draft } = {}) {
  const id = `a${randomUUID().slice(0, 8)}`;
  const args = ["import", url, "--id", id, "--deployment", server.url, ...flags];
  const importing = run(process.env.TAPGATE_BIN, args, { env: {} });
  createInterface(importing.child.stderr).on("line", (line) => {
    if (/^ +http:\/\/(localhost|127\.0\.0\.1):/.test(line))
      fetch(line.trim()).catch(() => importing.child.kill());
  });
  const { stdout, stderr } = await importing;
  await server.admin("PUT", `/v1/admin/apps/${id}`, edit(stdout), { "Content-Type": "application/yaml" });
  const [, name, value] = stderr.match(/secret (\w+_CLIENT_SECRET) to (\S+),/) ?? [];
  if (value) await server.admin("PUT", `/v1/admin/apps/${id}/secrets/${name}`, { value });
  return id;
}
