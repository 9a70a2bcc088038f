import { InputError, quote } from "../../lib/errors/input-error.ts";
import { nearest } from "../../lib/errors/nearest.ts";
import type { BriefDraft } from "../brief/brief.ts";
import type { Command } from "../engine/decide.ts";
import type { Campaign } from "../model/campaign.ts";
import type { Entry } from "../model/events.ts";
import { isDecision } from "../model/items.ts";
import type { Upload } from "../ports/folders.ts";
import type { CampaignIndex } from "../ports/inbox-index.ts";
import { type Act, asGuest, type Caller, may, permit } from "../rules/policy/rights.ts";
import { bestCandidate } from "../rules/search/ranking.ts";
import type { Context } from "./context.ts";
import { type Deck, type DeckPage, deckOf } from "./deck.ts";
import { type BuildRequest, draftOf, launch, projectNamed, relaunch } from "./launch.ts";
import { accepted, Refused } from "./refused.ts";
import { enterValue, nameToEnter, type Value } from "./supplies.ts";
import { newTerms, notAppliedOf, type Overrides, withFixedAgents } from "./terms.ts";

/** What every door calls. Each method checks the caller's rights, and throws an InputError that is fit to show. */
export interface Service {
  build(caller: Caller, request: BuildRequest): Promise<Campaign>;
  resume(
    caller: Caller,
    id: string,
    overrides: Overrides & { hasEvaluator?: boolean },
  ): Promise<Done & { notApplied: string[] }>;
  /** Launches a campaign's brief again, as a new campaign. */
  startOver(caller: Caller, id: string): Promise<Campaign>;
  act(caller: Caller, id: string, command: UserCommand, delivery?: string): Promise<Done>;
  campaign(caller: Caller, id: string, act?: Act): Promise<Campaign>;
  /** The latest campaigns of an index that the caller may see, among its latest thousand. */
  list(caller: Caller, index: CampaignIndex, limit: number): Promise<Campaign[]>;
  deck(caller: Caller, page: DeckPage): Promise<Deck>;
  markRead(caller: Caller, id: string, item: number): Promise<void>;
  /** The variable that a form would set. It throws when this caller may not, so that no form is opened. */
  nameToEnter(caller: Caller, id: string, asked: Omit<Value, "value">): Promise<string>;
  /** Returns the ids of the campaigns that the value answered. */
  enterValue(caller: Caller, id: string, value: Value): Promise<string[]>;
  /** Returns the name that the file got in the campaign's `kapso_datasets/`. */
  addFile(
    caller: Caller,
    id: string,
    file: { name: string; size: number; open(): Promise<Upload["content"]> },
  ): Promise<string>;
  /** The delivered change, or one experiment's change against its parent. Empty when there is none. */
  diff(caller: Caller, id: string, experiment?: number): Promise<string>;
  /** What a project's own brief says, to fill a form with. */
  draft(caller: Caller, project: string): Promise<BriefDraft>;
}

export interface Done {
  campaign: Campaign;
  entries: Entry[];
  repeated: boolean;
}

/** Someone who may see few campaigns must not make one list read them all. */
const maxScanned = 1000;

const rightFor = {
  Stop: "stop",
  Pause: "stop",
  Resume: "build",
  Reply: "answer",
  Edit: "answer",
  Say: "answer",
  Mute: "answer",
  Snooze: "answer",
  Acknowledge: "answer",
  Delete: "answer",
  Verdict: "answer",
  ReturnCallback: "administer",
  BeginFollowOn: "build",
} as const satisfies Partial<Record<Command["type"], Act>>;

export type UserCommand = Extract<Command, { type: keyof typeof rightFor }>;

export function openService(context: Context): Service {
  const { campaigns, folders, inboxIndex, settings } = context;

  async function campaign(caller: Caller, id: string, act: Act = "read"): Promise<Campaign> {
    // A stranger learns nothing, not even which ids exist.
    accepted(permit(settings(), caller, "read", { project: null }));
    const found = /^[\w-]{1,64}$/.test(id) ? await campaigns.find(id.toLowerCase()) : null;
    if (!found) throw await noSuchCampaign(caller, id);
    accepted(permit(settings(), caller, act, found));
    return found;
  }

  async function noSuchCampaign(caller: Caller, id: string): Promise<Refused> {
    const recent = (await list(caller, "all", 20)).map((each) => each.id);
    const match = nearest(id, recent);
    const fix = match ? `Did you mean \`${match}\`?` : "`status` lists the campaigns.";
    return new Refused({ code: "not_found", message: `There is no campaign ${quote(id)}. ${fix}` });
  }

  async function act(caller: Caller, id: string, command: UserCommand, delivery?: string): Promise<Done> {
    // With a delivery, the id came from one of the campaign's own cards, so a stranger learns nothing by it.
    const found = delivery ? await campaigns.get(id) : await campaign(caller, id);
    const by = permit(settings(), caller, rightNeeded(found, command), found);
    const sending =
      "refusal" in by
        ? campaigns.send(found.id, { type: "Refuse", ...by }, { by: null, delivery })
        : campaigns.send(found.id, completed(found, command), { by, delivery });
    return accepted(await sending);
  }

  function completed(found: Campaign, command: UserCommand): UserCommand {
    return command.type === "Resume"
      ? { ...command, terms: withFixedAgents(found, settings(), command.terms) }
      : command;
  }

  async function list(caller: Caller, index: CampaignIndex, limit: number): Promise<Campaign[]> {
    accepted(permit(settings(), caller, "read", { project: null }));
    const visible: Campaign[] = [];
    for (let offset = 0; visible.length < limit && offset < maxScanned; offset += limit) {
      const ids = await inboxIndex.list(index, offset, limit);
      const page = await Promise.all(ids.map(campaigns.get));
      visible.push(...page.filter((each) => may(settings(), caller, "read", each)));
      if (ids.length < limit) break;
    }
    return visible.slice(0, limit);
  }

  const service: Service = {
    act,
    campaign,
    list,
    build: (caller, request) => launch(context, caller, request),

    deck: (caller, page) => deckOf(context, caller, page),
    nameToEnter: (caller, id, asked) => nameToEnter(context, service, caller, id, asked),
    enterValue: (caller, id, value) => enterValue(context, service, caller, id, value),

    async resume(caller, id, { hasEvaluator, ...overrides }) {
      const found = await campaign(caller, id, "build");
      const [terms, notApplied] = [newTerms(found, settings(), overrides), notAppliedOf(found, overrides)];
      return { ...(await act(caller, id, { type: "Resume", terms, hasEvaluator })), notApplied };
    },

    async startOver(caller, id) {
      const found = await campaign(caller, id);
      return relaunch(context, found, accepted(permit(settings(), caller, "build", found)));
    },

    async markRead(caller, id, item) {
      const found = await campaign(caller, id);
      await inboxIndex.markRead(accepted(permit(settings(), caller, "read", found)).name, `${found.id}.${item}`);
    },

    async addFile(caller, id, { name, size, open }) {
      const found = await campaign(caller, id, "answer");
      const maxBytes = settings().inbox.maxFileBytes;
      if (size <= maxBytes) return folders.addDataset(found, { name, content: await open(), maxBytes });
      throw new InputError(
        `${quote(name)} is over the limit of ${maxBytes / 1024 / 1024} MB. ` +
          "Ask Kapso's operator to put it on the hub and list it under the project's `mounts`.",
      );
    },

    async diff(caller, id, number) {
      const found = await campaign(caller, id);
      const experiment = found.experiments[number ?? -1];
      const [from, to] =
        number === undefined
          ? [found.seed?.commit, bestCandidate(found)?.commit]
          : [experiment?.parentCommit, experiment?.commit];
      return from && to ? folders.diff(found, from, to) : "";
    },

    async draft(caller, name) {
      if (!asGuest(settings(), caller)) accepted(permit(settings(), caller, "build", { project: name.toLowerCase() }));
      const { repo } = projectNamed(settings(), name);
      // A guest may ask for a build, but not read the repository.
      return asGuest(settings(), caller) ? {} : draftOf(context, { repo, base: null });
    },
  };
  return service;
}

/** An owner may deny their own work, and extend their own budget, but not approve. */
function rightNeeded(campaign: Campaign, command: UserCommand): Act {
  if (command.type === "BeginFollowOn" && command.followOn.kind === "deploy") return "administer";
  const item = command.type === "Verdict" && command.approve ? campaign.items[command.item - 1] : undefined;
  return item && isDecision(item) ? "approve" : rightFor[command.type];
}
