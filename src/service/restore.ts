import { randomUUID } from "node:crypto";
import { apply } from "../campaign/decide.ts";
import type { Entry } from "../campaign/events.ts";
import { replay } from "../campaign/evolve.ts";
import { isoTime } from "../record/item-json.ts";
import type { RestoredJson } from "../record/shapes.ts";
import type { Context } from "./context.ts";
import { accepted } from "./refused.ts";
import { writeFor } from "./write.ts";

/** Rebuilds what Redis lacks from the campaigns' folders. It never touches a campaign that Redis has. */
export async function restore(context: Context): Promise<RestoredJson[]> {
  const all: RestoredJson[] = [];
  for (const folder of await context.folders.known()) {
    const failed = (error: unknown): Omit<RestoredJson, "folder"> => ({
      campaign: null,
      saved_at: null,
      outcome: `not restored: ${(error as Error).message}`,
    });
    all.push({ folder, ...(await restoreOne(context, folder).catch(failed)) });
  }
  return all;
}

async function restoreOne(
  { folders, campaigns, log, now }: Context,
  folder: string,
): Promise<Omit<RestoredJson, "folder">> {
  const entries: Entry[] = await folders.readLog(folder);
  const saved = replay(entries);
  if (!saved) throw new Error("its .kapso/events.jsonl is missing or empty");
  const facts = { campaign: saved.id, saved_at: isoTime(saved.updatedAt) };
  const present = await campaigns.find(saved.id);
  if (present)
    return {
      ...facts,
      outcome: present.createdAt === saved.createdAt ? "already in Redis" : "not restored: another campaign has its id",
    };
  if (saved.folder !== folder) throw new Error(`it was moved. Put it back at ${saved.folder}`);

  const held = accepted(apply(saved, { type: "Restore" }, { at: now(), by: null }));
  // Its spend was counted on the days that it happened.
  const write = { ...writeFor(null, held.campaign, [...entries, ...held.entries]), money: null };
  const result = await log.write({ ...write, delivery: { id: randomUUID(), outcome: "{}", keepMs: 60_000 } });
  if (result !== "written") return { ...facts, outcome: "already in Redis" };
  return { ...facts, outcome: saved.stop ? "restored" : `restored, and held until: kapso build --resume ${saved.id}` };
}
