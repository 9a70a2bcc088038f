import { Readable } from "node:stream";

/** A save names two refs. */
const maxHeadBytes = 16 * 1024;
const creation = /^0{40} [0-9a-f]{40} refs\/kapso\/runs\/[\w./-]+(\0.*)?\n?$/;

/** Reads the ref updates at the start of a push. Returns the whole push as a stream, or the reason for refusing it. */
export async function checkPush(body: Readable): Promise<Readable | string> {
  const chunks: AsyncIterableIterator<Buffer> = body.iterator({ destroyOnReturn: false });
  let head = Buffer.alloc(0);
  let updates: string[] | null = null;
  while (updates === null && head.length <= maxHeadBytes) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
    updates = readUpdates(head.subarray(0, maxHeadBytes));
  }

  async function* whole(): AsyncGenerator<Buffer> {
    yield head;
    yield* chunks;
  }

  if (updates?.every((update) => creation.test(update))) return Readable.from(whole());
  await chunks.return?.();
  body.resume();
  return updates ? "a worker may only create refs under refs/kapso/runs/" : "this push names too many refs, or none";
}

/** One line of git's wire format, which starts with its own length. */
export function packet(line: string): string {
  return (Buffer.byteLength(line) + 4).toString(16).padStart(4, "0") + line;
}

/** Null until the list's end, the packet `0000`, has come. */
function readUpdates(head: Buffer): string[] | null {
  const updates: string[] = [];
  for (let at = 0; ; ) {
    const size = head.toString("latin1", at, at + 4);
    if (size === "0000") return updates;
    const end = at + Number.parseInt(size, 16);
    if (!/^[0-9a-f]{4}$/.test(size) || end <= at + 4 || end > head.length) return null;
    updates.push(head.toString("latin1", at + 4, end));
    at = end;
  }
}
