import { InputError } from "../../../lib/errors/input-error.ts";
import { may } from "../../rules/policy/rights.ts";
import type { RequestContext } from "../../service/request-context.ts";
import { readSummary, type Summary } from "./summaries.ts";

export interface Scan {
  /** Those that the person may see, back in time. They are read as they are asked for. */
  campaigns: AsyncIterable<Summary>;
  /** The cursor for what lies beyond them. It is a place, since an id could be one that the person may not see. */
  beyond: string | null;
}

/** A filter that matches little, or a person who may see little, must not make one request read every campaign. */
const maxScanned = 500;
const readTogether = 25;

/** From the latest campaign, or from a cursor: a campaign's id, or an earlier scan's `beyond`. */
export async function scan(context: RequestContext, index: "all" | "live", cursor = "0"): Promise<Scan> {
  const start = /^\d{1,9}$/.test(cursor) ? Number(cursor) : await placeOf(context, index, cursor);
  const ids = await context.inboxIndex.list(index, start, maxScanned + 1);
  return {
    campaigns: visibleAmong(context, ids.slice(0, maxScanned)),
    beyond: ids.length > maxScanned ? String(start + maxScanned) : null,
  };
}

async function placeOf({ inboxIndex }: RequestContext, index: "all" | "live", id: string): Promise<number> {
  for (let offset = 0; ; offset += maxScanned) {
    const ids = await inboxIndex.list(index, offset, maxScanned);
    if (ids.includes(id)) return offset + ids.indexOf(id);
    if (ids.length < maxScanned) {
      throw new InputError("cursor: no page begins there. Pass an answer's `next_cursor`, or leave it out.");
    }
  }
}

async function* visibleAmong(context: RequestContext, ids: string[]): AsyncGenerator<Summary> {
  const settings = context.settings();
  for (let from = 0; from < ids.length; from += readTogether) {
    const summaries = await Promise.all(ids.slice(from, from + readTogether).map((id) => readSummary(context, id)));
    for (const summary of summaries) {
      if (summary && may(settings, context.caller, "read", summary)) yield summary;
    }
  }
}
