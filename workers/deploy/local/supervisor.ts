// The process that runs one release's service. If either of the two ends, so does the other.
import { once } from "node:events";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { secretValues } from "../../../lib/secrets/mask.ts";
import { splitLines } from "../../sandbox/lines.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import { attempt } from "../../sandbox/paths.ts";
import { writeLog } from "../release/log-file.ts";
import { currentIn } from "../release/release.ts";
import { serve } from "./serve.ts";
import { logFile, type SupervisorConfig } from "./supervisor-config.ts";

const checkEveryMs = 2000;

const deployer = createInterface(process.stdin);
const detached = once(deployer, "close");
const [firstLine] = await once(deployer, "line");
const config: SupervisorConfig = JSON.parse(firstLine);
const { release, service } = config;
const log = writeLog(logFile(release), secretValues(service.env));

const { program, port } = await serve(await openSandbox(config.sandbox), config);
process.on("SIGTERM", program.end);
process.stdout.on("error", program.end).write(`http://127.0.0.1:${port}\n`);

// A deploy may be killed at any step, so the supervisor stops by itself once its release is not the current one.
void detached.then(() => {
  const endIfReplaced = (): void => {
    if (attempt(() => currentIn(dirname(release.folder))?.release.id !== release.id)) program.end();
  };
  endIfReplaced();
  setInterval(endIfReplaced, checkEveryMs);
});

const [code] = await Promise.all([program.exited, record(program.stdout), record(program.stderr)]);
log(`[kapso] The start command ended with ${code === null ? "a signal" : `code ${code}`}.`);
process.exit();

async function record(output: Readable): Promise<void> {
  const lines = splitLines((line) => log(line));
  for await (const chunk of output) lines.push(chunk);
  lines.end();
}
