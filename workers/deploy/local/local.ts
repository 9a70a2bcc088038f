import { closeSync, openSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { InputError } from "../../../config/input-error.ts";
import { packageFile } from "../../../config/package-files.ts";
import { descriptor, runProgram } from "../../../lib/processes.ts";
import { secretValues } from "../../../src/secrets/mask.ts";
import { describeHost } from "../../sandbox/host.ts";
import { openSandbox, type SandboxOptions } from "../../sandbox/open-sandbox.ts";
import { runVariables } from "../../sandbox/variables.ts";
import { readLog, writeLog } from "../log-file.ts";
import { SETUP_LIMIT_MINUTES, type Started, type Target } from "../target.ts";
import { type Charge, homeOf, logFile, wallsOf } from "./charge.ts";
import { endKeeper, findKeeper, pidFile } from "./find-keeper.ts";

/** Runs a release on this machine, in the sandbox, under a keeper process that outlives the hub. */
export function localTarget(sandbox: SandboxOptions): Target {
  return {
    variables: (release) => runVariables(describeHost(sandbox.hostEnv), homeOf(release)),
    async start(release, service) {
      const charge = { release, service, sandbox };
      await setUp(charge);
      return startKeeper(charge);
    },
    isRunning: async (release) => findKeeper(release) !== null,
    log: async (release) => readLog(logFile(release)),
    stop: endKeeper,
  };
}

async function setUp({ release, service, sandbox }: Charge): Promise<void> {
  const cell = (await openSandbox(sandbox)).cell(wallsOf(release, service));
  const onLine = writeLog(logFile(release), secretValues(service.env));
  // With no setup, this still finds a fault of the sandbox while there is someone to tell.
  const command = ["/bin/sh", "-c", service.setup ?? ":"];
  const { exitCode, timedOut } = await cell.run(command, { onLine, timeoutMs: SETUP_LIMIT_MINUTES * 60_000 });
  if (timedOut) throw new InputError(`\`setup\` took over ${SETUP_LIMIT_MINUTES} minutes.`);
  if (exitCode !== 0) {
    throw new InputError(`\`setup\` ended with ${exitCode === null ? "a signal" : `code ${exitCode}`}.`);
  }
}

async function startKeeper(charge: Charge): Promise<Started> {
  const { release } = charge;
  const log = openSync(logFile(release), "a", 0o600);
  const keeper = runProgram(process.execPath, [packageFile("dist/workers/deploy/local/keeper.js"), release.id], {
    cwd: release.folder,
    detached: true,
    stdio: ["pipe", "pipe", descriptor(log)],
    buffer: false,
    reject: false,
  });
  closeSync(log);
  if (keeper.pid === undefined) throw await keeper;
  writeFileSync(pidFile(release), String(keeper.pid));
  keeper.stdin.write(`${JSON.stringify(charge)}\n`);

  for await (const url of createInterface(keeper.stdout)) {
    const letGo = (): void => {
      for (const pipe of keeper.stdio) pipe?.destroy();
      keeper.unref();
    };
    return { url, letGo };
  }
  throw new InputError("the process that keeps it running could not start.");
}
