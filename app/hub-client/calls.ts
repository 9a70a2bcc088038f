// What a command or the library can ask of the hub, over its private socket.

import { z } from "zod";
import { agentKinds } from "../../config/settings.ts";
import { BriefDraft } from "../../src/brief/brief.ts";
import { CallbackResult } from "../../src/model/experiment.ts";
import { FollowOnKind } from "../../src/model/follow-on.ts";
import { ItemAct } from "../../src/service/item-act.ts";
import { TokenJson } from "../../src/service/tokens.ts";
import { PullRequest } from "../../src/views/api-shapes.ts";
import {
  AuditJson,
  CollectedJson,
  ItemJson,
  RestoredJson,
  StatusJson,
  StoredSolution,
  TraceJson,
} from "../../src/views/shapes.ts";

/** The folder is given when that is how the person named it, so that a copy is not taken for the original. */
const Ref = z.object({ id: z.string(), folder: z.string().nullable() });
export type Ref = z.infer<typeof Ref>;

const overrides = { draft: BriefDraft, agent: z.enum(agentKinds).nullable() };
const tools = z.object({ notifyUser: z.boolean(), askUser: z.boolean(), unattended: z.boolean() }).partial();
const path = z.string().nullable();
const nothing = z.object({});

/** `after` is the version to follow from, and `said` what to tell the person. */
const Begun = z.object({ status: StatusJson, after: z.number(), said: z.string().nullable() });
export type Begun = z.infer<typeof Begun>;

const Standing = z.object({ status: StatusJson, solution: StoredSolution.nullable() });
export type Standing = z.infer<typeof Standing>;

const PendingCallback = z.object({
  task: z.number(),
  campaign: z.string(),
  experiment: z.number(),
  branch: z.string(),
  commit: z.string(),
  score: z.number().nullable(),
});
export type PendingCallback = z.infer<typeof PendingCallback>;

const Update = z.object({
  status: StatusJson,
  lines: z.array(z.string()),
  activity: z.string().nullable(),
  callbacks: z.array(PendingCallback),
});
export type Update = z.infer<typeof Update>;

export const calls = {
  hello: {
    input: nothing,
    output: z.object({ pid: z.number(), background: z.boolean(), configFile: z.string(), redis: z.string() }),
  },
  /** Asks a background hub to save its work and exit. */
  handOver: { input: nothing, output: nothing },
  leave: { input: nothing, output: z.object({ exiting: z.boolean() }) },

  build: {
    input: z.object({
      ...overrides,
      what: z.union([z.object({ project: z.string() }), z.object({ repo: z.string() })]),
      base: z.string().nullable(),
      output: path,
      envFile: path,
      tools,
      callback: z.boolean().optional(),
    }),
    output: Begun,
  },
  resume: {
    input: z.object({ ...overrides, campaign: Ref, hasEvaluator: z.boolean().optional(), tools: tools.optional() }),
    output: Begun.extend({ notApplied: z.array(z.string()).default([]) }),
  },
  answer: {
    input: z.object({
      campaign: Ref.nullable(),
      item: z.number().nullable(),
      note: z.string().nullable(),
      allowSecret: z.boolean(),
      hasEvaluator: z.boolean().optional(),
    }),
    output: Begun,
  },
  act: {
    input: z.object({ campaign: Ref.nullable(), items: z.array(z.number()), act: ItemAct }),
    output: Begun.extend({ items: z.array(ItemJson), setGoing: z.boolean() }),
  },
  say: { input: z.object({ campaign: Ref, text: z.string(), allowSecret: z.boolean() }), output: Begun },
  callback: { input: z.object({ campaign: Ref, task: z.number(), result: CallbackResult }), output: nothing },
  halt: { input: z.object({ campaign: Ref.nullable(), type: z.enum(["Stop", "Pause"]) }), output: Begun },
  errand: { input: z.object({ campaign: Ref, errand: FollowOnKind }), output: Begun },
  restore: { input: nothing, output: z.array(RestoredJson) },
  collect: { input: z.object({ olderThanMs: z.number(), confirmed: z.boolean() }), output: z.array(CollectedJson) },
  pullRequest: { input: z.object({ campaign: Ref }), output: PullRequest },

  createToken: { input: z.object({ person: z.string() }), output: TokenJson.extend({ token: z.string() }) },
  listTokens: { input: nothing, output: z.array(TokenJson) },
  revokeTokens: { input: z.object({ which: z.string() }), output: z.array(TokenJson) },
  /** One of the API's operations, for `kapso mcp`. With a token, it has its holder's rights and no more. */
  operate: {
    input: z.object({ name: z.string(), input: z.unknown(), token: z.string().nullable() }),
    output: z.looseObject({}),
  },

  status: { input: z.object({ campaign: Ref }), output: Standing },
  solution: { input: z.object({ campaign: Ref }), output: StoredSolution },
  trace: { input: z.object({ campaign: Ref }), output: TraceJson },
  audit: { input: z.object({ since: z.number() }), output: z.array(AuditJson) },
  list: { input: z.object({ index: z.enum(["all", "live", "waiting"]) }), output: z.array(StatusJson) },
  inbox: {
    input: z.object({ campaign: Ref.nullable(), all: z.boolean() }),
    output: z.object({
      items: z.array(ItemJson),
      places: z.array(StatusJson.pick({ campaign: true, folder: true, env_file: true })),
    }),
  },
  /** Sends updates, and answers once the campaign has started or stopped and its folder has caught up. */
  follow: {
    input: z.object({ campaign: z.string(), after: z.number(), until: z.enum(["started", "stopped"]) }),
    output: Standing,
  },
};

export type CallName = keyof typeof calls;
export type Input<Name extends CallName> = z.infer<(typeof calls)[Name]["input"]>;
export type Output<Name extends CallName> = z.infer<(typeof calls)[Name]["output"]>;

export const Call = z.object({
  id: z.number(),
  name: z.enum(Object.keys(calls) as CallName[]),
  caller: z.object({ door: z.enum(["terminal", "library"]), name: z.string() }),
  input: z.unknown(),
});
export type Call = z.infer<typeof Call>;

export const Answer = z.union([
  z.object({ id: z.number(), update: Update }),
  /** `code` is null for a fault, and otherwise says which mistake the person made. */
  z.object({ id: z.number(), error: z.object({ message: z.string(), code: z.string().nullable() }) }),
  z.object({ id: z.number(), output: z.unknown() }),
]);
export type Answer = z.infer<typeof Answer>;

/** What a background hub tells the command that started it. */
export const Birth = z.object({ error: z.string().nullable(), isInput: z.boolean() });
