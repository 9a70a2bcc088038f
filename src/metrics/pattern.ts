import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { z } from "zod";
import { InputError } from "../../lib/errors/input-error.ts";

const maxSearchMs = 5000;

/** `after` is the rest of the line after the group. */
const Match = z.object({ group: z.string(), after: z.string(), line: z.string() });
export type Match = z.infer<typeof Match>;

/** `first` holds the earliest matches, up to a limit. */
const Matches = z.object({ last: Match, times: z.number(), first: z.array(Match) }).nullable();

const search = `
  const { parentPort, workerData: { pattern, text } } = require("node:worker_threads");
  function describe(match) {
    const [start, end] = match.indices.slice(1).find(Boolean) ?? [match.index, match.index];
    return {
      group: text.slice(start, end).slice(0, 4000),
      after: text.slice(end, end + 100).split("\\n")[0],
      line: text.slice(text.lastIndexOf("\\n", match.index) + 1, text.indexOf("\\n", match.indices[0][1] - 1)).slice(0, 4000),
    };
  }
  const first = [];
  let last, times = 0;
  for (last of text.matchAll(new RegExp(pattern, "dgm"))) if (times++ < 100) first.push(describe(last));
  parentPort.postMessage(last ? { last: describe(last), times, first } : null);`;

/** Finds the first group of each match. A pattern can backtrack for ever, so it runs on a thread that is ended. */
export async function findMatches(
  pattern: string,
  text: string,
  limitMs = maxSearchMs,
): Promise<z.infer<typeof Matches>> {
  if (text === "") return null;
  const thread = new Worker(search, { eval: true, workerData: { pattern, text }, execArgv: [] });
  const tooSlow = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  thread.once("online", () => {
    // The turn of the event loop lets through an answer that came while this thread was busy.
    timer = setTimeout(() => setImmediate(() => tooSlow.abort()), limitMs);
  });
  try {
    // The answer can come before `online` does, so it is listened for from the start.
    const [found] = await once(thread, "message", { signal: tooSlow.signal });
    return Matches.parse(found);
  } catch {
    throw new InputError(`its pattern took over ${limitMs / 1000} s. Avoid a repeat inside a repeat, such as (a+)+.`);
  } finally {
    await thread.terminate();
    clearTimeout(timer);
  }
}
