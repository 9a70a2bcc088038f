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
}

/** A shorter value is a placeholder, as local model servers take, and masking it would break the JSON around it. */
const shortestSecret = 12;
/** Every file's name might hold a shorter one. */
const shortestId = 8;
const neverTranscripts = [".cache", ".npm", "node_modules", "site-packages"];

/** When there is nothing to lay out, the program says so itself. */
export async function layOutTranscript({ configDir, sessionDir, folder }: Places, id: string): Promise<void> {
  for (const path of await filesOf(id, sessionDir, folder)) {
    // In a home, the repository's `setup` may have left a link on the way.
    if (trace(join(configDir, path)).real !== join(trace(configDir).real, path)) continue;
    await mkdir(dirname(join(configDir, path)), { recursive: true });
    await copyFile(join(sessionDir, path), join(configDir, path));
  }
}

/** Keeps the conversation's own files, less any login that the agent printed. False when there are none. */
export async function keepTranscript(places: Places, id: string, secrets: string[]): Promise<boolean> {
  const { configDir, sessionDir, folder } = places;
  const hidden = secrets.filter((secret) => secret.length >= shortestSecret);
  const paths = await filesOf(id, configDir, folder);
  for (const path of paths) {
    await mkdir(dirname(join(sessionDir, path)), { recursive: true });
    await pipeline(maskedLines(join(configDir, path), hidden), createWriteStream(join(sessionDir, path)));
  }
  return paths.length > 0;
}

async function* maskedLines(file: string, secrets: string[]): AsyncGenerator<string> {
  for await (const line of createInterface({ input: createReadStream(file) })) {
    yield `${secrets.reduce((masked, secret) => masked.replaceAll(secret, "*".repeat(secret.length)), line)}\n`;
  }
}

/** Follows no link, since the agent could point one at the worker's own files. */
async function filesOf(id: string, root: string, folder: string | null, under = ""): Promise<string[]> {
  const found: string[] = [];
  if (id.length < shortestId) return found;
  for (const entry of await readdir(join(root, under), { withFileTypes: true }).catch(() => [])) {
    const path = join(under, entry.name);
    if (folder ? !under && entry.name !== folder : neverTranscripts.includes(entry.name)) continue;
    if (entry.isDirectory()) found.push(...(await filesOf(id, root, folder, path)));
    else if (entry.isFile() && entry.name.includes(id) && (folder ? /\.jsonl$/ : /\.jsonl?$/).test(entry.name))
      found.push(path);
  }
  return found;
}
