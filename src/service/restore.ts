import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isoTime } from "../../lib/text/format.ts";
import { apply } from "../engine/decide.ts";
import { replay } from "../engine/evolve.ts";
import type { RestoredJson } from "../views/shapes.ts";
import type { Context } from "./context.ts";
import { accepted } from "./refused.ts";
import { writeFor } from "./write.ts";

type Restored = Omit<RestoredJson, "folder">;

/** Rebuilds what Redis lacks from the campaigns' folders. It only ever adds to a log, so newer state is never overwritten. */
export async function restore(context: Context): Promise<RestoredJson[]> {
  const all: RestoredJson[] = [];
  for (const folder of await context.folders.known()) {
    all.push({ folder, ...(await restoreOne(context, folder).catch(notRestored)) });
  }
  return all;
}

function notRestored({ message }: Error): Restored {
  return { campaign: null, saved_at: null, outcome: `not restored: ${message}` };
}

async function restoreOne({ folders, campaigns, events, now }: Context, folder: string): Promise<Restored> {
  const entries = await folders.readLog(folder);
  const saved = replay(entries);
  if (!saved) throw new Error("its .kapso/events.jsonl is missing or empty");
  const facts = { campaign: saved.id, saved_at: isoTime(saved.updatedAt) };

  // A hub that ran on while an older Redis was put back still remembers the newer state.
  campaigns.forget(saved.id);
  const present = await campaigns.find(saved.id);
  if (present && present.createdAt !== saved.createdAt) throw new Error("another campaign has its id");
  const known = present?.version ?? 0;
  const shared = Math.min(known, saved.version);
  if (present && !isDeepStrictEqual((await events.read(saved.id, shared - 1))[0], entries[shared - 1])) {
    throw new Error("Redis has since gone another way, and is kept");
  }
  if (known >= saved.version) return { ...facts, outcome: "already in Redis" };
  if (saved.folder !== folder) throw new Error(`it was moved. Put it back at ${saved.folder}`);

  const held = accepted(apply(saved, { type: "Restore" }, { at: now(), by: null }));
  // Its spend was counted on the days that it happened.
  const { money, ...changes } = writeFor(present, held.campaign, [...entries.slice(known), ...held.entries]);
  const write = { ...changes, money: money && { ...money, spent: 0 } };
  const result = await events.write({ ...write, delivery: { id: randomUUID(), outcome: "{}", keepMs: 60_000 } });
  if (result !== "written") throw new Error("its log in Redis changed meanwhile. Run `kapso restore` again");
  return { ...facts, outcome: saved.stop ? "restored" : `restored, and held until: kapso build --resume ${saved.id}` };
}
