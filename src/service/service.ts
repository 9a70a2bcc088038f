import { quote } from "../../config/input-error.ts";
import { nearest } from "../../config/nearest.ts";
import type { BriefDraft } from "../brief/brief.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Command } from "../campaign/decide.ts";
import type { Entry } from "../campaign/events.ts";
import { type Act, type Caller, permit } from "../people/rights.ts";
import type { Context } from "./context.ts";
import { checkDailyLimit, draftOf, launch, type Order, projectNamed } from "./launch.ts";
import type { Index } from "./ports.ts";
import { accepted, Refused } from "./refused.ts";
import { newTerms, type Wishes } from "./terms.ts";

/** What every door calls. Each method checks the caller's rights, and throws an InputError that is fit to show. */
export interface Service {
  build(caller: Caller, order: Order): Promise<Campaign>;
  resume(caller: Caller, id: string, wishes: Wishes): Promise<Done>;
  act(caller: Caller, id: string, command: PersonsCommand, delivery?: string): Promise<Done>;
  campaign(caller: Caller, id: string, act?: Act): Promise<Campaign>;
  /** The latest campaigns of an index that the caller may see. */
  list(caller: Caller, index: Index, limit: number): Promise<Campaign[]>;
  /** What a project's own brief says, to fill a form with. */
  draft(caller: Caller, project: string): Promise<BriefDraft>;
}

export interface Done {
  campaign: Campaign;
  entries: Entry[];
  repeated: boolean;
}

const rightFor = {
  Stop: "stop",
  Pause: "stop",
  Resume: "build",
  Reply: "answer",
  Edit: "answer",
} as const satisfies Partial<Record<Command["type"], Act>>;

export type PersonsCommand = Extract<Command, { type: keyof typeof rightFor }>;

export function openService(context: Context): Service {
  const { campaigns, log, settings } = context;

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

  async function act(caller: Caller, id: string, command: PersonsCommand, delivery?: string): Promise<Done> {
    const found = await campaign(caller, id);
    const by = accepted(permit(settings(), caller, rightFor[command.type], found));
    return accepted(await campaigns.send(found.id, command, { by, delivery }));
  }

  async function list(caller: Caller, index: Index, limit: number): Promise<Campaign[]> {
    accepted(permit(settings(), caller, "read", { project: null }));
    const visible: Campaign[] = [];
    for (let offset = 0; visible.length < limit; offset += limit) {
      const ids = await log.list(index, offset, limit);
      const page = await Promise.all(ids.map(campaigns.get));
      visible.push(...page.filter((each) => !("refusal" in permit(settings(), caller, "read", each))));
      if (ids.length < limit) break;
    }
    return visible.slice(0, limit);
  }

  return {
    act,
    campaign,
    list,
    build: (caller, order) => launch(context, caller, order),

    async resume(caller, id, wishes) {
      const terms = newTerms(await campaign(caller, id, "build"), settings(), wishes);
      if (terms) await checkDailyLimit(context);
      return act(caller, id, { type: "Resume", terms });
    },

    async draft(caller, name) {
      accepted(permit(settings(), caller, "build", { project: name.toLowerCase() }));
      return draftOf(context, { repo: projectNamed(settings(), name).repo, base: null });
    },
  };
}
