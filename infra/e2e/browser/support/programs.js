import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first of the programs that is on PATH. */
export function findOnPath(...names) {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return dirs.flatMap((dir) => names.map((name) => join(dir, name))).find(existsSync);
}

export function ran(command, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  return spawnSync(command, args, { stdio: "inherit", env }).status === 0;
}

/** On Debian alone: Ubuntu's packages of browsers only point to snaps. */
export function installOnDebian(name) {
  const apt = process.getuid?.() === 0 ? ["apt-get"] : ["sudo", "-n", "apt-get"];
  if (existsSync("/etc/debian_version") && !existsSync("/etc/lsb-release") && ran(...apt, "update")) {
    ran(...apt, "install", "-y", "--no-install-recommends", name);
  }
}
