import { InputError } from "../../../lib/errors/input-error.ts";
import { runProgram } from "../../../lib/processes.ts";
import { findProgram } from "../../../lib/programs.ts";
import { keepTail } from "../../sandbox/tail.ts";

interface Outcome {
  ok: boolean;
  stdout: string;
  /** The end of both streams. */
  output: string;
}

export type Docker = (args: string[], options?: { env?: Record<string, string>; timeout?: number }) => Promise<Outcome>;

const maxOutputBytes = 256 * 1024;

/** The operator's docker command, with the operator's own settings: DOCKER_HOST, contexts and logins. */
export function dockerCommand(hostEnv: NodeJS.ProcessEnv): Docker {
  return async (args, { env, timeout = 60_000 } = {}) => {
    const program = findProgram("docker", hostEnv);
    if (!program) {
      throw new InputError("the `docker` program is not on the hub's PATH. Install Docker, or use `--target local`.");
    }
    const options = { env: { ...hostEnv, ...env }, timeout, stdin: "ignore", buffer: false, reject: false } as const;
    const child = runProgram(program, args, options);
    const stdout = keepTail(maxOutputBytes);
    const output = keepTail(maxOutputBytes);
    child.stdout.on("data", stdout.push).on("data", output.push);
    child.stderr.on("data", output.push);
    const { failed, timedOut, originalMessage } = await child;
    output.push(timedOut ? `\ndocker ${args[0]} took over ${timeout / 1000} s.` : (originalMessage ?? ""));
    return { ok: !failed, stdout: stdout.text(), output: output.text() };
  };
}

export async function requireEngine(docker: Docker): Promise<void> {
  const { ok, output } = await docker(["version", "--format", "{{.Server.Version}}"], { timeout: 20_000 });
  if (ok) return;
  throw new InputError(
    `no Docker engine answers (${output.trim().slice(0, 300)}). Start Docker or set DOCKER_HOST, or use \`--target local\`.`,
  );
}
