import { z } from "zod";
import { type Campaign, experimentOf, itemOf } from "../../src/model/campaign.ts";
import { branchOf } from "../../src/model/experiment.ts";
import { operations } from "../../src/operations/operations.ts";
import { listedItems } from "../../src/rules/inbox/waiting.ts";
import type { Caller } from "../../src/rules/policy/rights.ts";
import { pendingCallbacks } from "../../src/rules/search/callback.ts";
import { actOnEach } from "../../src/service/act-on.ts";
import { answer, soleCampaign } from "../../src/service/answer.ts";
import { collect } from "../../src/service/collect.ts";
import { Refused } from "../../src/service/refused.ts";
import type { ApiContext } from "../../src/service/request-context.ts";
import { restore } from "../../src/service/restore.ts";
import type { Done } from "../../src/service/service.ts";
import { itemJson } from "../../src/views/item-json.ts";
import { narrate } from "../../src/views/narrate.ts";
import { envFileOf } from "../../src/views/places.ts";
import { describeAnswer, describeConfirm, describeResume } from "../../src/views/resume-words.ts";
import type { ItemJson } from "../../src/views/shapes.ts";
import { solutionJson } from "../../src/views/solution-json.ts";
import { statusJson } from "../../src/views/status.ts";
import { traceJson } from "../../src/views/trace.ts";
import type { Begun, CallName, Input, Output, Ref, Standing, Update } from "../hub-client/calls.ts";
import type { Hub } from "./open-hub.ts";

export interface RequestContext {
  caller: Caller;
  /** Fires when the caller has gone. */
  gone: AbortSignal;
  update(update: Update): void;
}

export type Answers<Names extends CallName> = {
  [Name in Names]: (input: Input<Name>, visit: RequestContext) => Promise<Output<Name>>;
};

type Card = { campaign: Campaign; item: ItemJson };

const maxListed = 200;

/** The service, for the terminal and the library. Each answer waits until the campaign's folder has caught up. */
export function answersOf(
  { service, hubJobs, context, deployments }: Hub,
  api: ApiContext,
): Answers<Exclude<CallName, "hello" | "handOver" | "leave">> {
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
    await hubJobs.record(campaign.id);
    return { status: statusJson(campaign), after: campaign.version, said };
  }

  async function standing(campaign: Campaign): Promise<Standing> {
    await hubJobs.record(campaign.id);
    return { status: statusJson(campaign), solution: campaign.stop ? solutionJson(campaign) : null };
  }

  async function cardsFor(caller: Caller, ref: Ref | null, all: boolean): Promise<Card[]> {
    if (ref) return cardsOf(await find(caller, ref), all);
    if (all) return (await service.list(caller, "all", maxListed)).flatMap((campaign) => cardsOf(campaign, all));
    return (await service.deck(caller, { offset: 0, limit: maxListed, everything: true })).cards;
  }

  return {
    build: async (order, { caller }) => begun({ campaign: await service.build(caller, order) }, null),

    async resume({ campaign, ...overrides }, { caller }) {
      const done = await service.resume(caller, (await find(caller, campaign)).id, overrides);
      return { ...(await begun(done, describeResume(done))), notApplied: done.notApplied };
    },

    async answer({ campaign, ...given }, { caller }) {
      const done = await answer(service, caller, await idOf(caller, campaign, "waiting"), given);
      return begun(done, describeAnswer(done));
    },

    async act({ campaign: ref, items, act }, { caller }) {
      const acted = await actOnEach(service, caller, ref && (await find(caller, ref)).id, items, act);
      const { campaign, entries } = acted;
      const isFresh = act.act === "retry" && act.how === "fresh";
      return {
        ...(await begun(acted, acted.said)),
        items: isFresh ? [] : items.map((item) => itemJson(campaign, itemOf(campaign, item))),
        setGoing: isFresh || entries.some(({ event }) => event.type === "CampaignResumed"),
      };
    },

    async say({ campaign, ...message }, { caller }) {
      const done = await service.act(caller, (await find(caller, campaign)).id, {
        type: "Say",
        ...message,
        item: null,
        origin: null,
      });
      return begun(done, describeAnswer(done));
    },

    async callback({ campaign, task, result }, { caller }) {
      await service.act(caller, campaign.id, { type: "ReturnCallback", task, result });
      return {};
    },

    async errand({ campaign, errand: followOn }, { caller }) {
      const done = await service.act(caller, (await find(caller, campaign)).id, {
        type: "BeginErrand",
        errand: followOn,
      });
      return begun(done, followOn.kind === "confirm" ? describeConfirm(done) : null);
    },
    restore: () => restore(context),
    collect: (wanted) =>
      collect(context, { ...wanted, isDeployed: async (id) => (await deployments.status(id)) !== null }),

    halt: async ({ campaign, type }, { caller }) =>
      begun(await service.act(caller, await idOf(caller, campaign, "live"), { type }), null),

    pullRequest: async ({ campaign }, { caller }) => api.pullRequests.open(caller, (await find(caller, campaign)).id),
    createToken: ({ person }, { caller }) => api.tokens.create(caller, person),
    listTokens: (_nothing, { caller }) => api.tokens.list(caller),
    revokeTokens: ({ which }, { caller }) => api.tokens.revoke(caller, which),

    async operate({ name, input, token }, visit) {
      const caller = token === null ? visit.caller : await api.tokens.holder(token, "mcp");
      const message = "KAPSO_TOKEN: it is unknown or revoked. Make another with `kapso token create`.";
      if (!caller) throw new Refused({ code: "not_allowed", message });
      const operation = operations.find((each) => each.name === name);
      if (!operation) throw new Error(`The hub is older than this command, and has no ${name}. Restart it.`);
      return { ...(await operation.run({ ...api, caller }, z.object(operation.input).parse(input))) };
    },

    status: async ({ campaign }, { caller }) => standing(await find(caller, campaign)),
    solution: async ({ campaign }, { caller }) => solutionJson(await find(caller, campaign)),
    trace: async ({ campaign }, { caller }) => traceJson(await find(caller, campaign)),
    audit: ({ since }, { caller }) => service.audit(caller, since),
    list: async ({ index }, { caller }) => (await service.list(caller, index, maxListed)).map(statusJson),

    async inbox({ campaign: ref, all }, { caller }) {
      const cards = await cardsFor(caller, ref, all);
      const campaigns = [...new Map(cards.map(({ campaign }) => [campaign.id, campaign])).values()];
      const places = campaigns.map((each) => ({ campaign: each.id, folder: each.folder, env_file: envFileOf(each) }));
      return { items: cards.map(({ item }) => item), places };
    },

    async follow({ campaign: id, after, until }, { caller, gone, update }) {
      const found = await service.campaign(caller, id);
      for await (const { campaign, entries, activity } of context.campaigns.follow(found.id, after, gone)) {
        update({
          status: statusJson(campaign),
          lines: narrate(campaign, entries).map(({ line }) => line),
          activity: activity,
          callbacks: callbacksOf(campaign),
        });
        if (campaign.stop || (until === "started" && campaign.seed)) return standing(campaign);
      }
      return standing(found);
    },
  };
}

function cardsOf(campaign: Campaign, all: boolean): Card[] {
  const items = all ? campaign.items.filter(({ deleted }) => !deleted) : listedItems(campaign);
  return items.map((item) => ({ campaign, item: itemJson(campaign, item) }));
}

function callbacksOf(campaign: Campaign): Update["callbacks"] {
  return pendingCallbacks(campaign).map(({ id, commit, experiment }) => {
    const { number, measurement } = experimentOf(campaign, experiment ?? -1);
    return {
      task: id,
      campaign: campaign.id,
      experiment: number,
      branch: branchOf(number),
      commit,
      score: measurement?.score ?? null,
    };
  });
}
