import { z } from "zod";
import { InputError } from "../../lib/errors/input-error.ts";
import { packageFile } from "../../lib/package-files.ts";
import type { Campaign } from "../model/campaign.ts";
import { retry } from "../service/act-on.ts";
import type { RequestContext } from "../service/request-context.ts";
import { JobActed, PullRequest } from "../views/api-shapes.ts";
import { describeAnswer, describeConfirm, describeResume } from "../views/resume-words.ts";
import type { Flags } from "./build-flags.ts";
import { type BuildFlags, readBuildFlags } from "./build-flags.ts";
import { allowSecret, flag, type Operation, operation } from "./define.ts";
import { jobRow } from "./results/job-row.ts";

export const jobId = z.string().max(64).describe("The campaign's id, such as churn-7");

const words = (description: string) => z.string().nullish().describe(description);
const list = (description: string) => z.array(z.string()).max(100).nullish().describe(description);
const figure = (description: string) =>
  z.union([z.number(), z.string()], "expected a number").nullish().describe(description);

/** They have the names of `kapso build`'s flags, and are read by the same code. */
const terms = {
  target: figure("Stop at this score"),
  iterations: figure("Stop after this many experiments"),
  time: words("Stop after this much work, like 1h 30m"),
  cost: figure("Stop after spending this many US dollars"),
  until: words("Stop at this time of day on the hub, like 07:00"),
  lanes: figure("Run this many experiments side by side"),
  patience: figure("Stop after this many experiments with no gain"),
  agent: words("claude-code, codex, acp or command"),
};

export const retrying = {
  fresh: flag("Start over as a new campaign, from the base"),
  new_session: flag("Go on from the branch when the transcript is gone"),
};

export const jobOperations: Operation[] = [
  operation({
    name: "start_campaign",
    summary: "Start a campaign on a project. What is left out comes from the project's own brief",
    route: "POST /api/jobs",
    input: {
      project: words("A listed project"),
      example: flag("Build the packaged example in place of a project"),
      objective: words("What to achieve"),
      evaluate: words("The command that measures it"),
      metric: words("The figure to read, or wall_time, cpu_time or peak_memory"),
      metric_pattern: words("A regular expression whose first group is the score"),
      setup: words("A command to run in each fresh checkout"),
      workdir: words("The folder of the repository in which commands run"),
      brief: words("The brief's path in the repository"),
      guard: list("Limits, like `predict_ms <= 20`"),
      gate: list("Commands that must pass"),
      protect: list("Paths and patterns that may not change"),
      editable: list("Only such paths and patterns may change"),
      rule: list("Sentences that every agent is given"),
      set: list("Any keys of the brief, like evaluation.timeout=2h"),
      minimize: z.boolean().nullish().describe("Whether a lower score is better"),
      base: words("The branch, tag or commit to start from"),
      unattended: flag("Decline every question at once"),
      ...terms,
    },
    output: JobActed,
    async run(context, { project, example, minimize, ...fields }) {
      if (!project && !example) throw new InputError("project: it is missing. /api/projects lists yours.");
      const { draft, agent, base, tools } = asBuildFlags({ ...fields, minimize, maximize: minimize === false });
      const what = project ? { project } : { repo: packageFile("examples", "churn") };
      const campaign = await context.service.build(context.caller, { what, draft, agent, base, tools });
      return acted(
        context,
        campaign,
        campaign.stop ? `${campaign.id} is held for approval.` : `Started ${campaign.id}.`,
      );
    },
  }),
  operation({
    name: "resume_campaign",
    summary: "Continue a campaign, with any new budget, target or agent",
    route: "POST /api/jobs/:id/resume",
    input: { id: jobId, ...terms },
    output: JobActed,
    async run(context, { id, ...fields }) {
      const { draft, agent } = asBuildFlags(fields);
      const done = await context.service.resume(context.caller, id, { draft, agent });
      return acted(context, done.campaign, describeResume(done));
    },
  }),
  operation({
    name: "retry_campaign",
    summary: "Go back into the step that failed, or start over",
    route: "POST /api/jobs/:id/retry",
    input: { id: jobId, ...retrying },
    query: ["fresh"],
    output: JobActed,
    async run(context, input) {
      const { service, caller } = context;
      const failed = await service.campaign(caller, input.id, "build");
      const { campaign, said } = await retry(service, caller, failed, howToRetry(input));
      return acted(context, campaign, said);
    },
  }),
  operation({
    name: "say",
    summary: "Send a campaign's agent a message",
    route: "POST /api/jobs/:id/say",
    input: { id: jobId, text: z.string(), allow_secret: allowSecret },
    output: JobActed,
    async run(context, { id, text, allow_secret }) {
      const message = { text, allowSecret: allow_secret, item: null, origin: null };
      const done = await context.service.act(context.caller, id, { type: "Say", ...message });
      return acted(context, done.campaign, describeAnswer(done));
    },
  }),
  operation({
    name: "confirm_campaign",
    summary: "Make the closing comparison that was too slow to make unasked",
    route: "POST /api/jobs/:id/confirm",
    input: { id: jobId },
    output: JobActed,
    async run(context, { id }) {
      const done = await context.service.act(context.caller, id, { type: "BeginErrand", errand: { kind: "confirm" } });
      return acted(context, done.campaign, describeConfirm(done));
    },
  }),
  halting("Stop", "End a campaign, keeping its best result"),
  halting("Pause", "Save a campaign's work and hold it"),
  operation({
    name: "open_pull_request",
    summary: "Push the delivered change to a new branch, and open its pull request. Doing it twice makes one",
    route: "POST /api/jobs/:id/pr",
    input: { id: jobId },
    output: PullRequest,
    run: ({ pullRequests, caller }, { id }) => pullRequests.open(caller, id),
  }),
];

export function howToRetry(flags: Record<keyof typeof retrying, boolean>): Parameters<typeof retry>[3] {
  if (flags.fresh) return "fresh";
  return flags.new_session ? "new-session" : "same";
}

function halting(type: "Stop" | "Pause", summary: string): Operation {
  return operation({
    name: `${type.toLowerCase()}_campaign`,
    summary,
    route: `POST /api/jobs/:id/${type.toLowerCase()}`,
    input: { id: jobId },
    output: JobActed,
    async run(context, { id }) {
      const { campaign } = await context.service.act(context.caller, id, { type });
      return acted(context, campaign, `${campaign.id}: ${jobRow(campaign).phase}.`);
    },
  });
}

/** A mistake names the field, without the dashes of its flag. */
function asBuildFlags(fields: Record<string, string | string[] | number | boolean | null | undefined>): BuildFlags {
  const given = Object.entries(fields).filter(([, value]) => value !== false && value !== null && value !== undefined);
  try {
    const asFlag = (value: unknown): Flags[string] => (Array.isArray(value) ? value : value === true || String(value));
    return readBuildFlags(Object.fromEntries(given.map(([name, value]) => [name.replace("_", "-"), asFlag(value)])));
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message.replace(/^--/, "")) : error;
  }
}

async function acted({ record }: RequestContext, campaign: Campaign, said: string): Promise<JobActed> {
  await record(campaign.id);
  return { id: campaign.id, said, status: jobRow(campaign) };
}
