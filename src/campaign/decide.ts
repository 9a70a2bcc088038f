import type { ChatEvent } from "../chat/posts.ts";
import { type Edit, editReply, type Reply, reply } from "../inbox/replies.ts";
import { type Ask, ask } from "../inbox/requests.ts";
import { advance } from "./advance.ts";
import type { Campaign } from "./campaign.ts";
import { type Claim, claim } from "./claims.ts";
import { type CloseEvaluation, type CloseSession, closeEvaluation, closeSession } from "./closing.ts";
import { type Decision, type Refusal, record } from "./decision.ts";
import type { Entry, Event, Stamp } from "./events.ts";
import { evolve } from "./evolve.ts";
import { formatVersion } from "./format.ts";
import { type Fail, fail, pause, type Resume, resume, type Start, start, stop } from "./life.ts";

export type Command =
  | Start
  | Fail
  | Resume
  | { type: "Stop" }
  | { type: "Pause" }
  | Claim
  | CloseSession
  | CloseEvaluation
  | Ask
  | Reply
  | Edit
  | { type: "NoteChat"; events: ChatEvent[] };

export type Applied = { campaign: Campaign; entries: Entry[] } | { refusal: Refusal };

/** Decides a command, and then everything that follows from it, so that one write takes the campaign to rest. */
export function apply(before: Campaign, command: Command, stamp: Stamp): Applied {
  const decision = decide(before, command, stamp);
  if ("refusal" in decision) return decision;

  let campaign = before;
  const entries: Entry[] = [];
  let next = stampAll(decision.events, campaign.version, stamp);
  while (next.length > 0) {
    entries.push(...next);
    campaign = evolve(campaign, next);
    next = stampAll(advance(campaign, stamp.at), campaign.version, { at: stamp.at, by: null });
  }
  return { campaign, entries };
}

export function stampAll(events: Event[], after: number, stamp: Stamp): Entry[] {
  return events.map((event, index) => ({ format: formatVersion, version: after + index + 1, ...stamp, event }));
}

function decide(campaign: Campaign, command: Command, stamp: Stamp): Decision {
  switch (command.type) {
    case "Start":
      return start(campaign, command);
    case "Fail":
      return fail(campaign, command);
    case "Stop":
      return stop(campaign);
    case "Pause":
      return pause(campaign);
    case "Resume":
      return resume(campaign, command, stamp.at);
    case "Claim":
      return claim(campaign, command);
    case "CloseSession":
      return closeSession(campaign, command);
    case "CloseEvaluation":
      return closeEvaluation(campaign, command);
    case "Ask":
      return ask(campaign, command);
    case "Reply":
      return reply(campaign, command, stamp.by);
    case "Edit":
      return editReply(campaign, command);
    case "NoteChat":
      return record(...command.events);
  }
}
