import { closeSync, openSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { InputError } from "../../../lib/errors/input-error.ts";
import { packageFile } from "../../../lib/package-files.ts";
import { descriptor, runProgram } from "../../../lib/processes.ts";
import { secretValues } from "../../../lib/secrets/mask.ts";
import { describeHost } from "../../sandbox/host.ts";
import { openSandbox, type SandboxOptions } from "../../sandbox/open-sandbox.ts";
import { runVariables } from "../../sandbox/variables.ts";
import { readLog, writeLog } from "../release/log-file.ts";
import { maxSetupMinutes, type Started, type Target } from "../release/release.ts";
import { findSupervisor, pidFile, stopSupervisor, tagOf } from "./find-supervisor.ts";
import { homeOf, logFile, type SupervisorConfig, sandboxPolicyOf } from "./supervisor-config.ts";

/** Runs a release on this machine, in the sandbox, under a supervisor process that outlives the hub. */
export function localTarget(sandbox: SandboxOptions): Target {
  return {
    variables: (release) => runVariables(describeHost(sandbox.hostEnv), homeOf(release)),
    async start(release, service) {
      const config = { release, service, sandbox };
      await setUp(config);
      return startSupervisor(config);
    },
    isRunning: async (release) => findSupervisor(release) !== null,
    log: async (release) => readLog(logFile(release)),
    stop: stopSupervisor,
  };
}

async function setUp({ release, service, sandbox }: SupervisorConfig): Promise<void> {
  const runner = (await openSandbox(sandbox)).runner(sandboxPolicyOf(release, service));
  const onLine = writeLog(logFile(release), secretValues(service.env));
  // With no setup an empty command runs, so that a fault of the sandbox is reported by the deploy itself.
  const command = ["/bin/sh", "-c", service.setup ?? ":"];
  const { exitCode, timedOut } = await runner.run(command, { onLine, timeoutMs: maxSetupMinutes * 60_000 });
  if (timedOut) throw new InputError(`\`setup\` took over ${maxSetupMinutes} minutes.`);
  if (exitCode !== 0) {
    throw new InputError(`\`setup\` ended with ${exitCode === null ? "a signal" : `code ${exitCode}`}.`);
  }
}

async function startSupervisor(config: SupervisorConfig): Promise<Started> {
  const { release } = config;
  const log = openSync(logFile(release), "a", 0o600);
  const supervisor = runProgram(
    process.execPath,
    [packageFile("dist/workers/deploy/local/supervisor.js"), ...tagOf(release)],
    {
      cwd: release.folder,
      detached: true,
      stdio: ["pipe", "pipe", descriptor(log)],
      buffer: false,
      reject: false,
    },
  );
  closeSync(log);
  if (supervisor.pid === undefined) throw await supervisor;
  writeFileSync(pidFile(release), String(supervisor.pid));
  supervisor.stdin.write(`${JSON.stringify(config)}\n`);

  for await (const url of createInterface(supervisor.stdout)) {
    const detach = (): void => {
      for (const pipe of supervisor.stdio) pipe?.destroy();
      supervisor.unref();
    };
    return { url, detach };
  }
  throw new InputError("the process that keeps it running could not start.");
}
