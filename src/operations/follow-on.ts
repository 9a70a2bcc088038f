// What can be done with a campaign that has finished.
import { z } from "zod";
import { at } from "../../lib/errors/input-error.ts";
import { readChoice } from "../../lib/values/choice.ts";
import type { FollowOnKind } from "../model/follow-on.ts";
import type { RequestContext } from "../service/request-context.ts";
import type { Done } from "../service/service.ts";
import { JobActed, PullRequest } from "../views/api-shapes.ts";
import { describeConfirm } from "../views/resume-words.ts";
import { acted, campaignId, onlyId, operation } from "./define.ts";

const targets = ["local", "docker"] as const;
const id = campaignId;

function begin({ service, caller }: RequestContext, campaign: string, kind: FollowOnKind): Promise<Done> {
  return service.act(caller, campaign, { type: "BeginFollowOn", followOn: kind });
}

export const followOnOperations = [
  operation({
    name: "confirm_campaign",
    summary: "Make the closing comparison that was too slow to make unasked",
    right: "build",
    route: "POST /api/jobs/:id/confirm",
    commands: { confirm: onlyId },
    input: { id },
    output: JobActed,
    async run(context, input) {
      const done = await begin(context, input.id, { kind: "confirm" });
      return acted(context, done.campaign, describeConfirm(done));
    },
  }),
  operation({
    name: "open_pull_request",
    summary: "Push the delivered change to a new branch, and open its pull request. Doing it twice makes one",
    right: "build",
    route: "POST /api/jobs/:id/pr",
    commands: { pr: onlyId },
    input: { id },
    output: PullRequest,
    run: ({ pullRequests, caller }, input) => pullRequests.open(caller, input.id),
  }),
  operation({
    name: "learn",
    summary: "Turn a finished campaign into lessons for the next. Its status gives the result, as `errand`",
    right: "build",
    route: "POST /api/jobs/:id/learn",
    commands: { learn: onlyId },
    input: { id },
    output: JobActed,
    async run(context, input) {
      const { campaign } = await begin(context, input.id, { kind: "learn" });
      return acted(context, campaign, `Learning from ${campaign.id}.`);
    },
  }),
  // These are for admins: a deployment runs on the hub, and its log is the service's own.
  operation({
    name: "deploy",
    summary: "Run the delivered commit. The campaign's status gives the result, as `errand`",
    right: "administer",
    route: "POST /api/jobs/:id/deploy",
    commands: {
      deploy: ({ id, flags }) => ({
        id,
        target: at("--target", () => readChoice(String(flags.target ?? "local"), targets)),
      }),
    },
    input: { id, target: z.enum(targets).default("local") },
    output: JobActed,
    async run(context, input) {
      const { campaign } = await begin(context, input.id, { kind: "deploy", target: input.target });
      return acted(context, campaign, `Deploying ${campaign.id}.`);
    },
  }),
  operation({
    name: "read_deployment",
    summary: "Whether a campaign's deployment is running, and the end of its log",
    right: "administer",
    route: "GET /api/jobs/:id/deploy",
    commands: { deploy: null },
    input: { id },
    output: z.object({ url: z.string().nullable(), healthy: z.boolean(), logs: z.string(), said: z.string() }),
    async run({ deployments }, input) {
      const campaign = input.id.toLowerCase();
      const { url = null, healthy = false } = (await deployments.status(campaign)) ?? {};
      const state = url ? `${healthy ? "healthy" : "not answering"} at ${url}` : "not deployed.";
      return { url, healthy, logs: await deployments.logs(campaign), said: `${campaign} is ${state}` };
    },
  }),
  operation({
    name: "stop_deployment",
    summary: "Stop a campaign's deployment",
    right: "administer",
    route: "DELETE /api/jobs/:id/deploy",
    commands: { deploy: null },
    input: { id },
    output: z.object({ stopped: z.boolean(), said: z.string() }),
    async run({ deployments }, input) {
      const campaign = input.id.toLowerCase();
      const stopped = await deployments.stop(campaign);
      return { stopped, said: stopped ? `${campaign}'s deployment is stopped.` : `${campaign} is not deployed.` };
    },
  }),
];
