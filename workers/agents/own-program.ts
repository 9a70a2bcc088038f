import { dirname, isAbsolute } from "node:path";
import type { Fault } from "../../lib/errors/fault.ts";
import { programIn } from "../../lib/programs.ts";
import { describeHost } from "../sandbox/host.ts";
import { statOf } from "../sandbox/paths.ts";
import type { Agent } from "./agent.ts";
import { passedSecrets } from "./variables.ts";

export const programFix = "Check that the agent's `command` in the config is right and runs on the worker.";

/** For an agent whose program the operator names. Its login is whatever variables the config passes on. */
export const ownProgram: Pick<Agent, "secrets" | "check"> = {
  secrets: async (settings, hostEnv) => passedSecrets(settings, hostEnv),
  async check({ command }, hostEnv) {
    const [program = "", ...words] = command ?? [];
    const script = words.find((word) => isAbsolute(word) && /\.([cm]?[jt]s|py|rb|sh)$/.test(word) && !statOf(word));
    if (!script) return checkProgram(program, hostEnv, programFix);
    return { fault: { kind: "program", cause: `its script ${script} does not exist`, fix: programFix } };
  },
};

/** A script usually needs the files beside it. */
export function foldersNamedBy(command: string[]): string[] {
  const files = command.filter((word) => isAbsolute(word) && statOf(word)?.isFile());
  return [...new Set(files.map((file) => dirname(file)))];
}

/** Looks for a program where a run would. */
export function checkProgram(
  name: string,
  hostEnv: NodeJS.ProcessEnv,
  fix: string,
): { found: string } | { fault: Fault } {
  const found = programIn(name, describeHost(hostEnv).path);
  if (found) return { found };
  const why = name.includes("/") ? "is missing or not executable" : "is not on this worker's PATH";
  return { fault: { kind: "program", cause: `the \`${name}\` program ${why}`, fix } };
}
