import { InputError } from "../../../config/input-error.ts";
import { may } from "../../../src/people/rights.ts";
import type { Visit } from "../../desk.ts";
import { type Glance, glanceAt } from "./glances.ts";

export interface Scan {
  /** Those that the person may see, back in time. They are read as they are asked for. */
  campaigns: AsyncIterable<Glance>;
  /** The cursor for what lies beyond them. It is a place, since an id could be one that the person may not see. */
  beyond: string | null;
}

/** A filter that matches little, or a person who may see little, must not make one request read every campaign. */
const mostScanned = 500;
const readTogether = 25;

/** From the latest campaign, or from a cursor: a campaign's id, or an earlier scan's `beyond`. */
export async function scan(visit: Visit, index: "all" | "live", cursor = "0"): Promise<Scan> {
  const start = /^\d{1,9}$/.test(cursor) ? Number(cursor) : await placeOf(visit, index, cursor);
  const ids = await visit.inboxIndex.list(index, start, mostScanned + 1);
  return {
    campaigns: visibleAmong(visit, ids.slice(0, mostScanned)),
    beyond: ids.length > mostScanned ? String(start + mostScanned) : null,
  };
}

async function placeOf({ inboxIndex }: Visit, index: "all" | "live", id: string): Promise<number> {
  for (let offset = 0; ; offset += mostScanned) {
    const ids = await inboxIndex.list(index, offset, mostScanned);
    if (ids.includes(id)) return offset + ids.indexOf(id);
    if (ids.length < mostScanned) {
      throw new InputError("cursor: no page begins there. Pass an answer's `next_cursor`, or leave it out.");
    }
  }
}

async function* visibleAmong(visit: Visit, ids: string[]): AsyncGenerator<Glance> {
  const settings = visit.settings();
  for (let from = 0; from < ids.length; from += readTogether) {
    const glances = await Promise.all(ids.slice(from, from + readTogether).map((id) => glanceAt(visit, id)));
    for (const glance of glances) {
      if (glance && may(settings, visit.caller, "read", glance)) yield glance;
    }
  }
}
