import type { Campaign } from "../../src/campaign/campaign.ts";
import { listedItems } from "../../src/inbox/waiting.ts";
import type { Caller } from "../../src/people/rights.ts";
import { itemJson } from "../../src/record/item-json.ts";
import { narrate } from "../../src/record/narrate.ts";
import { describeAnswer, describeResume } from "../../src/record/resume-words.ts";
import { solutionJson } from "../../src/record/solution-json.ts";
import { statusJson } from "../../src/record/status.ts";
import { answer, soleCampaign } from "../../src/service/answer.ts";
import { Refused } from "../../src/service/refused.ts";
import type { Done } from "../../src/service/service.ts";
import type { Begun, CallName, Input, Output, Ref, Standing, Update } from "../link/calls.ts";
import type { Hub } from "./open-hub.ts";

export interface Visit {
  caller: Caller;
  /** Fires when the caller has gone. */
  gone: AbortSignal;
  update(update: Update): void;
}

export type Answers<Names extends CallName> = {
  [Name in Names]: (input: Input<Name>, visit: Visit) => Promise<Output<Name>>;
};

const mostListed = 200;

/** The service, for the terminal and the library. Each answer waits until the campaign's folder has caught up. */
export function answersOf({
  service,
  chores,
  context,
}: Hub): Answers<Exclude<CallName, "hello" | "handOver" | "leave">> {
  async function find(caller: Caller, { id, folder }: Ref): Promise<Campaign> {
    const campaign = await service.campaign(caller, id);
    if (folder === null || folder === campaign.folder) return campaign;
    const message = `${folder} is a copy, or belongs to another KAPSO_HOME. This hub's ${id} is in ${campaign.folder}.`;
    throw new Refused({ code: "not_found", message });
  }

  async function idOf(caller: Caller, ref: Ref | null, among: "live" | "waiting"): Promise<string> {
    return ref ? (await find(caller, ref)).id : soleCampaign(service, caller, among);
  }

  async function begun({ campaign }: Pick<Done, "campaign">, said: string | null): Promise<Begun> {
    await chores.record(campaign.id);
    return { status: statusJson(campaign), after: campaign.version, said };
  }

  async function standing(campaign: Campaign): Promise<Standing> {
    await chores.record(campaign.id);
    return { status: statusJson(campaign), solution: campaign.stop ? solutionJson(campaign) : null };
  }

  return {
    build: async (order, { caller }) =>
      begun({ campaign: await service.build(caller, { ...order, home: null }) }, null),

    async resume({ campaign, ...wishes }, { caller }) {
      const done = await service.resume(caller, (await find(caller, campaign)).id, wishes);
      return begun(done, describeResume(done));
    },

    async answer({ campaign, ...given }, { caller }) {
      const done = await answer(service, caller, await idOf(caller, campaign, "waiting"), given);
      return begun(done, describeAnswer(done));
    },

    halt: async ({ campaign, type }, { caller }) =>
      begun(await service.act(caller, await idOf(caller, campaign, "live"), { type }), null),

    status: async ({ campaign }, { caller }) => standing(await find(caller, campaign)),
    list: async ({ index }, { caller }) => (await service.list(caller, index, mostListed)).map(statusJson),

    async inbox({ campaign: ref, all }, { caller }) {
      const campaigns = ref
        ? [await find(caller, ref)]
        : await service.list(caller, all ? "all" : "waiting", mostListed);
      return campaigns.flatMap((campaign) =>
        (all ? campaign.items : listedItems(campaign)).map((item) => itemJson(campaign, item)),
      );
    },

    async follow({ campaign: id, after, until }, { caller, gone, update }) {
      const found = await service.campaign(caller, id);
      for await (const { campaign, entries, remark } of context.campaigns.follow(found.id, after, gone)) {
        update({ status: statusJson(campaign), lines: narrate(campaign, entries).map(({ line }) => line), remark });
        if (campaign.stop || (until === "started" && campaign.seed)) return standing(campaign);
      }
      return standing(found);
    },
  };
}
