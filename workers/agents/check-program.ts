import { programIn } from "../../config/programs.ts";
import type { Fault } from "../../src/campaign/runs.ts";
import { describeHost } from "../sandbox/host.ts";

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
