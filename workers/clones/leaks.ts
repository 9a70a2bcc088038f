import { setImmediate } from "node:timers/promises";
import { mask } from "../../lib/secrets/mask.ts";
import { absentMode, type Change, readBlobs } from "./changes.ts";

/** Large files are searched a window at a time, so that the worker can renew its job lock in between. */
const windowBytes = 4 * 1024 * 1024;
const overlapBytes = 64 * 1024;

/** The changes that bring a secret into a file or its name. One that the file held already is not the agent's doing. */
export async function findLeaks(gitDir: string, changes: Change[], secrets: string[]): Promise<Change[]> {
  if (secrets.length === 0) return [];
  const written = changes.filter(({ after }) => after.mode !== absentMode);
  const now = await secretsByBlob(
    gitDir,
    written.map(({ after }) => after.id),
    secrets,
  );
  const suspects = written.filter(({ after }) => now.has(after.id));
  const earlier = await secretsByBlob(
    gitDir,
    suspects.map(({ before }) => before.id),
    secrets,
  );
  return written.filter(
    ({ path, before, after }) =>
      (before.mode === absentMode && mask(path, secrets) !== path) ||
      now.get(after.id)?.some((secret) => !earlier.get(before.id)?.includes(secret)),
  );
}

async function secretsByBlob(gitDir: string, ids: string[], secrets: string[]): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  if (ids.length === 0) return found;
  for await (const [id, content] of readBlobs(gitDir, ids)) {
    for (let start = 0; start < content.length; start += windowBytes) {
      const text = content.toString("utf8", start, start + windowBytes + overlapBytes);
      const held = secrets.filter((secret) => mask(text, [secret]) !== text);
      if (held.length > 0) found.set(id, [...(found.get(id) ?? []), ...held]);
      await setImmediate();
    }
  }
  return found;
}
