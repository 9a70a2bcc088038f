import { createReadStream, createWriteStream } from "node:fs";
import { copyFile, mkdir, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { trace } from "../../sandbox/paths.ts";

/** A transcript has the same path under the program's config folder as under the session's. */
interface Places {
  configDir: string;
  sessionDir: string;
  /** Null when it may be anywhere. */
  folder: string | null;
  /** For a program that looks only in a folder named after its working folder, which changes with each run. */
  clone?: string;
}

/** A shorter value is a placeholder, as local model servers take, and masking it would break the JSON around it. */
const minSecretLength = 12;
/** A shorter id could match unrelated file names. */
const minIdLength = 8;
const anyClone = "{clone}";
const neverTranscripts = [".cache", ".npm", "node_modules", "site-packages"];

/** Copies the saved transcript into the config folder. If there is none, the program reports that itself. */
export async function restoreTranscript(places: Places, id: string): Promise<void> {
  const { configDir, sessionDir, folder, clone } = places;
  for (const path of await filesOf(id, sessionDir, folder)) {
    const target = join(trace(configDir).real, clone ? path.replace(anyClone, folderNameOf(clone)) : path);
    // In a home, the repository's `setup` may have left a link on the way.
    if (trace(target).real !== target) continue;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(join(sessionDir, path), target);
  }
}

/** Saves the conversation's files, masking any login that the agent printed. False when there are none. */
export async function saveTranscript(places: Places, id: string, secrets: string[]): Promise<boolean> {
  const { configDir, sessionDir, folder, clone } = places;
  const hidden = secrets.filter((secret) => secret.length >= minSecretLength);
  const paths = await filesOf(id, configDir, folder);
  for (const path of paths) {
    const target = join(sessionDir, clone ? path.replace(folderNameOf(clone), anyClone) : path);
    await mkdir(dirname(target), { recursive: true });
    await pipeline(maskedLines(join(configDir, path), hidden), createWriteStream(target));
  }
  return paths.length > 0;
}

function folderNameOf(clone: string): string {
  return trace(clone).real.replace(/[^a-z0-9]/gi, "-");
}

async function* maskedLines(file: string, secrets: string[]): AsyncGenerator<string> {
  for await (const line of createInterface({ input: createReadStream(file) })) {
    yield `${secrets.reduce((masked, secret) => masked.replaceAll(secret, "*".repeat(secret.length)), line)}\n`;
  }
}

/** Follows no link, since the agent could point one at the worker's own files. */
async function filesOf(id: string, root: string, folder: string | null, under = ""): Promise<string[]> {
  const found: string[] = [];
  if (id.length < minIdLength) return found;
  const extension = folder ? /\.jsonl$/ : /\.jsonl?$/;
  for (const entry of await readdir(join(root, under), { withFileTypes: true }).catch(() => [])) {
    const path = join(under, entry.name);
    const isElsewhere = folder ? under === "" && entry.name !== folder : neverTranscripts.includes(entry.name);
    if (isElsewhere) continue;
    if (entry.isDirectory()) found.push(...(await filesOf(id, root, folder, path)));
    else if (entry.isFile() && entry.name.includes(id) && extension.test(entry.name)) found.push(path);
  }
  return found;
}
