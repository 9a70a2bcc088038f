import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../config/environment.ts";
import type { Project, Settings } from "../../config/settings.ts";
import { readBrief } from "../../src/brief/read-brief.ts";
import { resolveBrief } from "../../src/brief/resolve-brief.ts";
import { readScore } from "../../src/reading/score.ts";
import { mask, secretValues } from "../../src/secrets/mask.ts";
import { clipStart } from "../../src/text/clip.ts";
import { formatDuration, formatScore } from "../../src/words/format.ts";
import { readEnvFile } from "../../storage/env-files.ts";
import { openFolders } from "../../storage/folders.ts";
import { seedFolder } from "../../storage/git/seed.ts";
import { openSandbox } from "../../workers/sandbox/open-sandbox.ts";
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
  const envFile = await folders.findEnvFile(
    source,
    project.envFile ? { path: project.envFile, mustExist: false } : null,
  );
  const env = envFile ? await readEnvFile(envFile) : {};

  const scratch = await mkdtemp(join(tmpdir(), "kapso-doctor-"));
  try {
    const [cwd, home] = [join(scratch, "clone"), await mkdtemp(join(scratch, "home-"))];
    const exclude = [environment.home, ...(envFile ? [envFile] : [])];
    await seedFolder({
      folder: cwd,
      source,
      hidden: brief.holdout?.paths ?? [],
      exclude,
      cacheDir: join(environment.home, "sources"),
    });
    const sandbox = await openSandbox({ mode: settings.sandbox, hostEnv, hidden: hiddenPaths(environment) });
    const walls = { cwd, home, writable: project.caches, readable: project.mounts, gpu: project.gpu, env };

    const run = async (command: string, network: boolean): Promise<string> => {
      const { exitCode, output } = await sandbox
        .cell({ ...walls, network })
        .run(["/bin/sh", "-c", command], { timeoutMs: brief.evaluation.timeoutMs });
      const said = mask(output, secretValues(env));
      if (exitCode === 0) return said;
      throw new Error(
        `\`${command}\` failed. If it lacks a file or a program, add its folder to the project's \`mounts\`.\n${clipStart(said.trim(), 1500)}`,
      );
    };
    if (brief.setup) await run(brief.setup, true);
    const startedAt = Date.now();
    const reading = readScore(await run(brief.evaluate, brief.evaluation.network));
    if ("problem" in reading) throw new Error(reading.problem);
    return `score ${formatScore(reading.score)} in ${formatDuration(Date.now() - startedAt)}`;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
