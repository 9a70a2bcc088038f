import { constants, copyFile, mkdir, readdir, readlink, rm, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { DATASETS } from "../src/code/never-committed.ts";
import { isFromPerson, readDatasetLedger, recordDatasets, type Version } from "./git/dataset-ledger.ts";
import { blobId, look, obstacle } from "./git/files.ts";
import { gitLine } from "./git/git.ts";

/** Copies what people put or changed in the campaign's `kapso_datasets/` into a fresh clone. Returns what it wrote. */
export async function copyDatasets(folder: string, clone: string): Promise<string[]> {
  const ledger = await readDatasetLedger(folder);
  const supplied: { path: string; blob: string }[] = [];
  for (const path of await filesUnder(folder, DATASETS)) {
    const blob = await blobId(join(folder, path));
    if (blob && isFromPerson(blob, ledger.get(path))) supplied.push({ path, blob });
  }
  if (supplied.length === 0) return [];

  const [head = "", ...ancestors] = (await gitLine(clone, ["rev-list", "HEAD", "--"])).split("\n");
  const copied: Version[] = [];
  for (const { path, blob } of supplied) {
    const inClone = (await obstacle(clone, path)) ? null : await blobId(join(clone, path));
    if (inClone === blob || (inClone && isReworked(inClone, blob, ledger.get(path) ?? [], ancestors))) continue;
    await place(folder, clone, path);
    copied.push({ path, blob, copiedOnto: head });
  }
  await recordDatasets(folder, copied);
  return copied.map(({ path }) => path);
}

/** Whether an agent was given this very version earlier on the branch, and made the clone's file out of it. */
function isReworked(inClone: string, supplied: string, versions: Version[], ancestors: string[]): boolean {
  const given = versions.some(({ blob, copiedOnto }) => blob === supplied && ancestors.includes(copiedOnto ?? ""));
  const older = versions.some(({ blob, copiedOnto }, index) => blob === inClone && (copiedOnto || index === 0));
  return given && !older;
}

async function filesUnder(folder: string, dir: string): Promise<string[]> {
  if (!(await look(join(folder, dir)))?.isDirectory()) return [];
  const paths: string[] = [];
  for (const entry of await readdir(join(folder, dir), { withFileTypes: true })) {
    const path = `${dir}/${entry.name}`;
    if (entry.name !== ".git") paths.push(...(entry.isDirectory() ? await filesUnder(folder, path) : [path]));
  }
  return paths.sort();
}

/** Whatever stands in the way is removed, never followed: an agent may have committed a link there. */
async function place(folder: string, clone: string, path: string): Promise<void> {
  const [from, to] = [join(folder, path), join(clone, path)];
  await rm((await obstacle(clone, path)) ?? to, { recursive: true, force: true });
  await mkdir(dirname(to), { recursive: true });
  if ((await look(from))?.isSymbolicLink()) await symlink(await readlink(from), to);
  else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}
