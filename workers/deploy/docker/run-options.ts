import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { InputError, quote } from "../../../lib/errors/input-error.ts";
import { steersPrograms } from "../../../lib/secrets/steering-names.ts";
import type { Service } from "../release/release.ts";
import { containerPort } from "./dockerfile.ts";

export function runOptions({ campaign, mounts }: Service, port: number): string[] {
  return [
    ...["--detach", "--init", "--restart", "unless-stopped", "--label", `kapso.campaign=${campaign}`],
    ...["--publish", `127.0.0.1:${port}:${containerPort}`, "--cap-drop", "ALL", "--security-opt", "no-new-privileges"],
    ...["--log-driver", "json-file", "--log-opt", "max-size=1m", "--log-opt", "max-file=2"],
    ...mounts.flatMap((path) => [
      "--mount",
      `type=bind,readonly,${field(`source=${path}`)},${field(`target=${path}`)}`,
    ]),
  ];
}

/**
 * Keeps values off the command line. Docker's env files cannot hold a line break, so such a value is given by name
 * and read from the docker command's own environment, which it must then not be able to steer.
 */
export function passVariables(env: Record<string, string>): { file: string; inherited: Record<string, string> } {
  const inherited: Record<string, string> = {};
  let file = "";
  for (const [name, value] of Object.entries({ ...env, HOST: "0.0.0.0", PORT: String(containerPort) })) {
    const spansLines = /[\r\n]/.test(value);
    if (!/^\w+$/.test(name) || (spansLines && (steersPrograms(name) || /^(DOCKER|BUILDX)_/.test(name)))) {
      throw new InputError(`the variable ${quote(name)} cannot be passed to a container. Rename it in the env file.`);
    }
    if (spansLines) inherited[name] = value;
    file += spansLines ? `${name}\n` : `${name}=${value}\n`;
  }
  return { file, inherited };
}

/** If Docker chose the port, it would change at each restart. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** `--mount` is read as CSV. */
const field = (text: string): string => `"${text.replaceAll('"', '""')}"`;
