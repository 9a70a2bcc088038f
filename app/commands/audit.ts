import { at, InputError, quote } from "../../config/input-error.ts";
import { readDuration } from "../../config/values/duration.ts";
import { oneLine } from "../../src/text/clip.ts";
import { withHub } from "../link/link.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async ({ flags, env, say, result }) => {
  const since = typeof flags.since === "string" ? at("--since", () => readSince(String(flags.since))) : 0;
  const decisions = await withHub(env, "terminal", (link) => link.call("audit", { since }));
  const lines = decisions.map(({ at, campaign, item, decision, by, door, subject, reason }) => {
    const who = by === null ? "" : ` by ${by} through ${door}`;
    return `${at}  ${campaign}${item === null ? "" : `.${item}`}  ${decision}${who}: ${oneLine(subject, 100)}${reason ? ` (${oneLine(reason, 200)})` : ""}`;
  });
  if (!flags.json) say(lines.join("\n") || "No decisions in that time.");
  result({ decisions });
  return 0;
};

function readSince(written: string): number {
  if (!/^\d{4}-/.test(written)) return Date.now() - readDuration(written);
  if (Number.isFinite(Date.parse(written))) return Date.parse(written);
  throw new InputError(`${quote(written)} is not a date. Write one like 2031-05-17, or a length of time like 7d.`);
}
