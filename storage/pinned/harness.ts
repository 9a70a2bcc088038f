import { readdirSync } from "node:fs";
import { packageFile } from "../../lib/package-files.ts";
import { PinnedHarness } from "../../src/model/harness.ts";
import { type Harness, readHarness } from "../../src/rules/harness/read-harness.ts";
import type { HarnessJson } from "../../src/views/api-shapes.ts";
import { pinFiles } from "./pin.ts";
import { readReference } from "./reference.ts";

const everyFile = (): boolean => true;

/** The harnesses that come with Kapso: each one's folder, by name. */
export function shippedHarnesses(): Record<string, string> {
  const folders = readdirSync(packageFile("harnesses"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return Object.fromEntries(folders.map(({ name }) => [name, packageFile("harnesses", name)]));
}

/** Reads a harness, or throws an `InputError` with the file and line of its mistake. */
export async function checkHarness(reference: string, cacheDir: string): Promise<Harness & { source: string }> {
  const { files, shown } = await readReference(reference, cacheDir, everyFile);
  return { ...readHarness(files, shown), source: shown };
}

export async function pinHarness(campaignFolder: string, reference: string, cacheDir: string): Promise<PinnedHarness> {
  const { files, shown } = await readReference(reference, cacheDir, everyFile);
  const harness = readHarness(files, shown);
  const commit = await pinFiles(campaignFolder, files, `Harness ${harness.name} ${harness.version}`);
  return PinnedHarness.parse({ ...harness, source: shown, commit });
}

/** Those that ship with Kapso, and those of the config, each read or with what is wrong with it. */
export function listHarnesses(configured: Record<string, string>, cacheDir: string): Promise<HarnessJson[]> {
  return Promise.all(
    Object.entries({ ...shippedHarnesses(), ...configured }).map(([name, reference]) =>
      checkHarness(reference, cacheDir).then(
        ({ version, description, hash, source }) => ({ name, version, description, hash, source }),
        (error: Error) => ({ name, problem: error.message }),
      ),
    ),
  );
}
