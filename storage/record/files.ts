import { open, rename, writeFile } from "node:fs/promises";
import { z } from "zod";

const Versioned = z.looseObject({ version: z.number() });

/** A reader sees the old file or the new one, never a part. One campaign's record has one writer at a time. */
export async function replaceJson(path: string, value: object): Promise<void> {
  await writeFile(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
  await rename(`${path}.new`, path);
}

/** The last whole line of a JSON Lines file, with version 0 if it has none. A line that a crash cut short is removed. */
export async function lastLineOf(path: string): Promise<{ version: number }> {
  const file = await open(path, "a+");
  try {
    const { size } = await file.stat();
    for (let length = 4096; ; length *= 8) {
      const start = Math.max(0, size - length);
      const { buffer } = await file.read(Buffer.alloc(size - start), 0, size - start, start);
      const end = buffer.lastIndexOf("\n");
      const before = end > 0 ? buffer.lastIndexOf("\n", end - 1) : -1;
      if (before < 0 && start > 0) continue;

      if (start + end + 1 < size) await file.truncate(start + end + 1);
      return end < 0 ? { version: 0 } : Versioned.parse(JSON.parse(buffer.toString("utf8", before + 1, end)));
    }
  } finally {
    await file.close();
  }
}

export async function appendLines(path: string, lines: string[]): Promise<void> {
  if (lines.length > 0) await writeFile(path, `${lines.join("\n")}\n`, { flag: "a", flush: true });
}
