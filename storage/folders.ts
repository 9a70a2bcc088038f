import { existsSync } from "node:fs";
import { appendFile, mkdir, readdir, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errorCode } from "../config/files/unreadable.ts";
import { InputError } from "../config/input-error.ts";
import type { Settings } from "../config/settings.ts";
import type { Folders } from "../src/service/ports.ts";
import { addDataset } from "./add-dataset.ts";
import { readEnvFile, setEnvValue } from "./env-files.ts";
import { diff } from "./git/branches.ts";
import { seedFolder } from "./git/seed.ts";
import { isRemote, listSourceFiles, readSourceFile } from "./git/source.ts";
import { writeRecord } from "./record/write-record.ts";

export function openFolders(home: string, settings: () => Settings): Folders {
  const cacheDir = join(home, "sources");
  return {
    readBrief: (source) => readSourceFile(source, "kapso.yaml", cacheDir),
    listFiles: (source) => listSourceFiles(source, cacheDir),
    record: writeRecord,
    diff: ({ folder }, from, to) => diff(folder, from, to),

    addDataset: ({ folder }, upload) => addDataset(folder, upload),

    async setVariable(envFile, name, value, options) {
      if (!options?.onlyIfSet || name in (await readEnvFile(envFile))) await setEnvValue(envFile, name, value);
    },

    async findEnvFile({ repo }, named) {
      if (named?.mustExist && !existsSync(named.path)) {
        throw new InputError(`--env-file: ${named.path} does not exist. Create it, or leave the flag out.`);
      }
      const path = named?.path ?? (isRemote(repo) ? null : join(repo, ".env"));
      if (path) await readEnvFile(path);
      return path;
    },

    async reserve(id, output) {
      const folder = output ?? join(home, "campaigns", id);
      if (await take(folder)) return realpath(folder);
      if (!output) return null;
      const fix = existsSync(join(output, ".kapso")) ? "To go on with the campaign there, use --resume." : "";
      throw new InputError(`--output: ${output} is not empty. Choose a new or empty folder. ${fix}`.trim());
    },

    async register({ id, folder }) {
      const { registry } = settings().inbox;
      await mkdir(dirname(registry), { recursive: true });
      await appendFile(registry, `${JSON.stringify({ id, folder })}\n`);
    },

    seed: ({ folder, source, brief, envFile }) =>
      seedFolder({
        folder,
        source,
        hidden: brief.holdout?.paths ?? [],
        exclude: envFile ? [home, envFile] : [home],
        cacheDir,
      }),
  };
}

/** Making `.kapso` is the step that only one of two launches can win. */
async function take(folder: string): Promise<boolean> {
  try {
    await mkdir(folder, { recursive: true });
    if ((await readdir(folder)).length > 0) return false;
    await mkdir(join(folder, ".kapso"), { mode: 0o700 });
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw new InputError(`Could not make the folder ${folder} (${errorCode(error)}). Choose another with --output.`);
  }
}
