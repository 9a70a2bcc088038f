import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { z } from "zod";
import { InputError } from "../../lib/errors/input-error.ts";

const maxSearchMs = 5000;

const Match = z.object({ group: z.string(), line: z.string() }).nullable();

const search = `
  const { parentPort, workerData: { pattern, text } } = require("node:worker_threads");
  let last;
  for (const match of text.matchAll(new RegExp(pattern, "gm"))) last = match;
  const end = last && last.index + last[0].length;
  parentPort.postMessage(last ? {
    group: last.slice(1).find((group) => group !== undefined) ?? "",
    line: text.slice(text.lastIndexOf("\\n", last.index) + 1, text.indexOf("\\n", end - 1)).slice(0, 4000),
  } : null);`;

/** The first group of a pattern's last match. A pattern can backtrack for ever, so it runs on a thread that is ended. */
export async function lastMatch(pattern: string, text: string, limitMs = maxSearchMs): Promise<z.infer<typeof Match>> {
  if (text === "") return null;
  const thread = new Worker(search, { eval: true, workerData: { pattern, text }, execArgv: [] });
  try {
    await once(thread, "online");
    const [found] = await once(thread, "message", { signal: AbortSignal.timeout(limitMs) });
    return Match.parse(found);
  } catch {
    throw new InputError(`its pattern took over ${limitMs / 1000} s. Avoid a repeat inside a repeat, such as (a+)+.`);
  } finally {
    await thread.terminate();
  }
}
