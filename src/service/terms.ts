import { InputError } from "../../config/input-error.ts";
import type { AgentKind, AgentSettings, Settings } from "../../config/settings.ts";
import type { Brief, BriefDraft } from "../brief/brief.ts";
import { resolveBrief } from "../brief/resolve-brief.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Agents } from "../campaign/launch.ts";

/** What a person may choose, at a launch or a resume. */
export interface Wishes {
  draft: BriefDraft;
  agent: AgentKind | null;
}

export interface Terms {
  brief: Brief;
  agents: Agents;
}

export function agentsFor({ agents }: Settings, kind: AgentKind | null): Agents {
  const configured = [agents.implement, agents.ideate, agents.judge].find(
    (agent): agent is AgentSettings => typeof agent === "object" && (kind === null || agent.kind === kind),
  );
  const implement = configured ?? plainAgent(kind ?? agents.implement.kind);
  const step = (agent: AgentSettings | boolean): AgentSettings | null => (agent === true ? implement : agent || null);
  return { ideate: step(agents.ideate), implement, judge: step(agents.judge) };
}

/** Null when nothing changes. What is measured cannot, or the scores so far would mean nothing. */
export function newTerms(campaign: Campaign, settings: Settings, { draft, agent }: Wishes): Terms | null {
  const fixed = (["objective", "evaluate", "direction"] as const).find(
    (key) => draft[key] !== undefined && draft[key] !== campaign.brief[key],
  );
  if (fixed) {
    throw new InputError(
      `--resume: ${campaign.id} cannot change its ${fixed}, since its scores depend on it. ` +
        "A resume takes a budget, a target or an agent. For anything else, start a new campaign.",
    );
  }
  const terms = {
    brief: resolveBrief([campaign.brief, { target: draft.target, budget: draft.budget }], []),
    agents: agent ? agentsFor(settings, agent) : campaign.agents,
  };
  const same = JSON.stringify(terms) === JSON.stringify({ brief: campaign.brief, agents: campaign.agents });
  return same ? null : checkTerms(terms);
}

export function checkTerms(terms: Terms): Terms {
  const unpriced = Object.values(terms.agents).some((agent) => agent?.kind === "codex");
  if (terms.brief.budget.costUsd === null || !unpriced) return terms;
  throw new InputError(
    "The cost limit cannot be enforced, because Codex reports tokens and no price. Limit --iterations or --time.",
  );
}

function plainAgent(kind: AgentKind): AgentSettings {
  if (kind !== "command") return { kind, model: null, command: null, env: [] };
  throw new InputError(
    "--agent command: the config names no program. " +
      "Add `agents: { implement: { kind: command, command: [node, ./agent.mjs] } }` to it.",
  );
}
