import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { link, mkdir, rm } from "node:fs/promises";
import { join, parse } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError } from "../lib/errors/input-error.ts";
import { errorCode } from "../lib/files/unreadable.ts";
import type { Upload } from "../src/ports/folders.ts";
import { datasetsOf } from "../src/views/places.ts";
import { blobId, statOrNull } from "./git/files.ts";

/** Streams a file into a campaign's `kapso_datasets/` without overwriting another. Returns the name that it got. */
export async function addDataset(folder: string, { name, content, maxBytes }: Upload): Promise<string> {
  const datasets = datasetsOf(folder);
  const draft = join(folder, ".kapso", `upload-${randomUUID()}`);
  // The checked-out branch is an agent's, which could have made this a link to anywhere.
  if ((await statOrNull(datasets))?.isSymbolicLink()) await rm(datasets);
  await mkdir(datasets, { recursive: true });
  try {
    await pipeline(limited(content, maxBytes), createWriteStream(draft, { flush: true }));
    const { name: stem, ext } = parse(safeName(name));
    for (let copy = 1; ; copy++) {
      const taken = `${stem}${copy > 1 ? `-${copy}` : ""}${ext}`;
      if (await place(draft, join(datasets, taken))) return taken;
    }
  } finally {
    await rm(draft, { force: true });
  }
}

/** A plain file name: no folders, and not hidden, so that it is never `.env` or `.git`. */
function safeName(name: string): string {
  const last = name.normalize("NFC").split(/[/\\]/).findLast(Boolean) ?? "";
  const plain = last.replace(/[^\p{L}\p{N}._ +-]/gu, "_").replace(/^[.\s-]+|[.\s]+$/g, "");
  // The end is kept, since it has the extension.
  const shortened = [...plain].slice(-60).join("");
  return shortened.replace(/^[.\s-]+/, "") || "file";
}

/** A file with the same content counts as this one, so a repeated delivery adds nothing. */
async function place(draft: string, path: string): Promise<boolean> {
  try {
    await link(draft, path);
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    return (await blobId(path)) === (await blobId(draft));
  }
}

async function* limited(content: AsyncIterable<Uint8Array>, maxBytes: number): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of content) {
    size += chunk.length;
    if (size > maxBytes) throw new InputError("The file is larger than it was said to be, and over the limit.");
    yield chunk;
  }
}
