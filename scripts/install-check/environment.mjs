import { mkdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const checkout = resolve(fileURLToPath(new URL("../..", import.meta.url)));

/** A new user's variables, with this Node first on PATH. */
export function bareEnvironment(node, home) {
  mkdirSync(home, { recursive: true });
  // `npm run` puts the development tools on PATH, where they would hide a dependency that is missing.
  const system = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  return { HOME: home, PATH: [node.bin, ...system, join(checkout, ".tools", "bin")].join(delimiter) };
}

/** What npm needs to reach this machine's registry and cache from another home. */
export async function npmEnvironment() {
  const names = ["cache", "registry", "userconfig", "globalconfig"];
  const { stdout } = await execa`npm config list --json`;
  const config = JSON.parse(stdout);
  const network = Object.entries(process.env).filter(([name]) =>
    /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name),
  );
  return Object.fromEntries([...names.map((name) => [`npm_config_${name}`, config[name]]), ...network]);
}
