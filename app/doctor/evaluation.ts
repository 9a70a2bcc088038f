import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../config/environment.ts";
import { resolveVariables } from "../../config/files/env-references.ts";
import { expandsEnv, type Project, type Settings } from "../../config/settings.ts";
import { readBrief } from "../../src/brief/read-brief.ts";
import { resolveBrief } from "../../src/brief/resolve-brief.ts";
import { isScoreLine, readScore } from "../../src/reading/score.ts";
import { mask, secretValues } from "../../src/secrets/mask.ts";
import { clipStart } from "../../src/text/clip.ts";
import { formatDuration, formatScore } from "../../src/words/format.ts";
import { readEnvFiles } from "../../storage/env-files.ts";
import { openFolders } from "../../storage/folders.ts";
import { seedFolder } from "../../storage/git/seed.ts";
import { openSandbox } from "../../workers/sandbox/open-sandbox.ts";
import type { Cell } from "../../workers/sandbox/sandbox.ts";
import { hiddenPaths } from "../hub/deployments.ts";

/** Measures a project's baseline as a worker would: in a clean copy, inside the sandbox. It throws what goes wrong. */
export async function tryEvaluation(
  project: Project,
  settings: Settings,
  environment: Environment,
  hostEnv: NodeJS.ProcessEnv,
): Promise<string> {
  const folders = openFolders(environment.home, () => settings);
  const source = { repo: project.repo, base: null };
  const file = await folders.readBrief(source);
  const brief = resolveBrief([{ objective: "None" }, file ? readBrief(file, "kapso.yaml") : {}], []);
  const envFile = await envFileOf(project, folders);
  const fileVariables = await readEnvFiles(envFile ? [envFile] : [], expandsEnv(settings, project.name));

  const scratch = await mkdtemp(join(tmpdir(), "kapso-doctor-"));
  try {
    const cwd = join(scratch, "clone");
    const home = await mkdtemp(join(scratch, "home-"));
    await seedFolder({
      folder: cwd,
      source,
      hidden: brief.holdout?.paths ?? [],
      exclude: [environment.home, ...(envFile ? [envFile] : [])],
      cacheDir: join(environment.home, "sources"),
    });
    const sandbox = await openSandbox({ mode: settings.sandbox, hostEnv, hidden: hiddenPaths(environment) });
    const env = resolveVariables(fileVariables, sandbox.variables(home));
    const walls = { cwd, home, writable: project.caches, readable: project.mounts, gpu: project.gpu, env };
    const { timeoutMs, network } = brief.evaluation;
    const limits = { timeoutMs, secrets: secretValues(env) };

    if (brief.setup) await run(sandbox.cell({ ...walls, network: true }), brief.setup, limits);
    const startedAt = Date.now();
    const reading = readScore(await run(sandbox.cell({ ...walls, network }), brief.evaluate, limits));
    if ("problem" in reading) throw new Error(reading.problem);
    return `score ${formatScore(reading.score)} in ${formatDuration(Date.now() - startedAt)}`;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export function envFileOf({ repo, envFile }: Project, folders: ReturnType<typeof openFolders>): Promise<string | null> {
  return folders.findEnvFile({ repo, base: null }, envFile ? { path: envFile, mustExist: false } : null);
}

/** Gives the score line that a worker would go by: standard error's counts only where standard output has none. */
async function run(
  cell: Cell,
  command: string,
  { timeoutMs, secrets }: { timeoutMs: number; secrets: string[] },
): Promise<string> {
  const scoreLine = { stdout: "", stderr: "" };
  const { exitCode, timedOut, output } = await cell.run(["/bin/sh", "-c", command], {
    timeoutMs,
    onLine(line, stream) {
      if (isScoreLine(line)) scoreLine[stream] = line;
    },
  });
  if (exitCode === 0 && !timedOut) return mask(scoreLine.stdout || scoreLine.stderr, secrets);
  const problem = timedOut
    ? `took over ${formatDuration(timeoutMs)}. Raise \`evaluation.timeout\` in kapso.yaml.`
    : "failed. If it lacks a file or a program, add its folder to the project's `mounts`.";
  throw new Error(`\`${command}\` ${problem}\n${clipStart(mask(output, secrets).trim(), 1500)}`);
}
