import { z } from "zod";
import { Fault } from "../../lib/errors/fault.ts";
import type { Actor } from "./actor.ts";

/** What an agent writes to ask for something that only a person can give. */
export const Need = z.object({
  key: z.string(),
  hit: z.string(),
  tried: z.string(),
  fix: z.string(),
  nextSteps: z.string(),
});
export type Need = z.infer<typeof Need>;

const Call = z.object({ tool: z.string(), command: z.string(), rule: z.string() });

export const ItemContent = z.discriminatedUnion("kind", [
  Need.extend({
    kind: z.literal("request"),
    /** The earlier request for the same key, when the agent is still blocked. */
    previous: z.number().nullable(),
  }),
  z.object({
    kind: z.literal("question"),
    question: z.string(),
    options: z.array(z.string()),
    aboutEvaluator: z.boolean().optional(),
    /** Set when Kapso itself asks about the brief. `paths` are the protected files in question. */
    topic: z.enum(["metric", "target", "protection"]).optional(),
    paths: z.array(z.string()).optional(),
  }),
  z.object({
    kind: z.literal("notice"),
    message: z.string(),
    /** In a flood: the notice whose message shows this one too, which may be itself. */
    foldedInto: z.number().nullable(),
    muted: z.boolean(),
  }),
  Call.extend({
    kind: z.literal("tool_call"),
    /** The run that is holding the call. An approval is good for no other. */
    epoch: z.number(),
    untrusted: z.boolean(),
    /** What "Allow for this turn" would pass too. */
    similar: z.string().nullable(),
    machine: z.string(),
    sandbox: z.string(),
    expiresAt: z.number(),
  }),
  z.object({
    kind: z.literal("job_start"),
    held: z.enum(["guest", "cap"]),
    why: z.string(),
    /** Whether only what others have reserved is in the way, which they may not spend. */
    mayClear: z.boolean(),
  }),
  z.object({ kind: z.literal("access"), name: z.string(), why: z.string(), grants: z.string() }),
  z.object({ kind: z.literal("failed"), fault: Fault }),
  Call.extend({ kind: z.literal("denied") }),
  /** `offer` is what Extend adds, and `trend` what the latest experiments brought. */
  z.object({ kind: z.literal("budget"), ranOut: z.string(), trend: z.string(), offer: z.string() }),
]);
export type ItemContent = z.infer<typeof ItemContent>;
export type Kind = ItemContent["kind"];

/** How long a failed or denied item stays in the deck, and how long acknowledging one hides its like. */
export const failuresStayMs = 7 * 24 * 3600_000;

export const SettledState = z.enum(["answered", "declined", "closed", "approved", "denied", "expired", "acknowledged"]);
export type SettledState = z.infer<typeof SettledState>;

export interface Tracking {
  /** From 1, within its campaign. */
  number: number;
  session: number | null;
  state: "open" | SettledState;
  openedAt: number;
  /** Whether its card calls on the owner. */
  mentionsOwner: boolean;
  settledBy: Actor | null;
  settledAt: number | null;
  /** Why it was denied or closed. */
  reason: string | null;
  forTurn: boolean;
  /** Whether a run has been started with its outcome. */
  resumed: boolean;
  /** Of Kapso's own question: whether its answer has been applied, or there was none to apply. */
  outcome?: "applied" | "dropped";
  /** It has left the history. The log keeps it. */
  deleted: boolean;
  reminders: { level: number; toAdmins: boolean; at: number }[];
  snoozedUntil: number | null;
  /** When its cap was last found to be still in the way. */
  checkedAt: number | null;
}

export type Item = ItemContent & Tracking;
export type ItemOf<K extends Kind> = Extract<Item, { kind: K }>;
export type Request = ItemOf<"request">;

/** A person answers these in words. */
export function takesReply(item: Item): item is ItemOf<"request" | "question"> {
  return item.kind === "request" || item.kind === "question";
}

/** Someone other than the owner approves or denies these. */
export function isDecision({ kind }: { kind: Kind }): boolean {
  return kind === "tool_call" || kind === "job_start" || kind === "access";
}

/** What an item is about, in its own words. */
export function subjectOf(item: ItemContent): string {
  switch (item.kind) {
    case "request":
      return item.key;
    case "question":
      return item.question;
    case "notice":
      return item.message;
    case "tool_call":
    case "denied":
      return item.command;
    case "job_start":
      return item.why;
    case "access":
      return item.name;
    case "failed":
      return item.fault.cause;
    case "budget":
      return item.ranOut;
  }
}

/** What a person is told will come of their message. */
export const Receipt = z.object({
  next: z.enum(["other_items", "resume", "resume_after_close", "next_turn", "next_session", "held", "caller"]),
  stillOpen: z.array(z.number()),
  /** Who settled the item, when it was someone else. */
  first: z.string().nullable(),
});
export type Receipt = z.infer<typeof Receipt>;

/** Something that a person told the agent: the reply to an item, or an addition to it. */
export interface Message {
  /** From 1, within its campaign. */
  number: number;
  item: number | null;
  text: string;
  by: Actor;
  /** The chat message that it came from, so that an edit finds it. */
  origin: string | null;
  receipt: Receipt;
  /** Sessions with a run that was given it, and so may have acted on it. */
  handedTo: number[];
  /** Sessions whose saved conversation holds it. */
  heardBy: number[];
  editedTooLate: boolean;
}
