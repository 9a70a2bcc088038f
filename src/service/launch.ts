import { InputError, quote } from "../../config/input-error.ts";
import { suggest } from "../../config/nearest.ts";
import type { ChatService, Project, Settings } from "../../config/settings.ts";
import type { BriefDraft } from "../brief/brief.ts";
import { readBrief } from "../brief/read-brief.ts";
import { resolveBrief } from "../brief/resolve-brief.ts";
import type { Campaign } from "../campaign/campaign.ts";
import type { Launch } from "../campaign/launch.ts";
import { type Caller, permit } from "../people/rights.ts";
import { formatCost } from "../words/format.ts";
import type { Context } from "./context.ts";
import type { Source } from "./ports.ts";
import { accepted } from "./refused.ts";
import { agentsFor, checkTerms, type Wishes } from "./terms.ts";
import { dayOf } from "./write.ts";

export interface Order extends Wishes {
  /** Only the hub's own doors may name a repository, an output folder or an env file. */
  what: { project: string } | { repo: string };
  base: string | null;
  output: string | null;
  envFile: string | null;
  /** Where it was asked for, if that was in chat. */
  home: Launch["home"];
}

/** Everything that a person can get wrong is checked here, before anything is created. */
export async function launch(context: Context, caller: Caller, order: Order): Promise<Campaign> {
  const { campaigns, folders } = context;
  const settings = context.settings();
  accepted(permit(settings, caller, "build", { project: null }));
  if ("user" in caller && ("repo" in order.what || order.output || order.envFile)) {
    throw new InputError("Only the hub's own terminal can name a path. Name a project.");
  }
  const { project, repo } = locate(settings, order.what);
  const owner = accepted(permit(settings, caller, "build", { project: project?.name ?? null }));
  await checkDailyLimit(context);

  const source = { repo, base: order.base };
  const brief = resolveBrief([await draftOf(context, source), order.draft], await folders.listFiles(source));
  const terms = checkTerms({ brief, agents: agentsFor(settings, order.agent) });
  const named = order.envFile ?? project?.envFile;
  const envFile = await folders.findEnvFile(source, named ? { path: named, mustExist: order.envFile !== null } : null);

  const campaign = await campaigns.create({
    ...(await reserve(context, project?.name ?? stemOf(repo), order.output)),
    ...terms,
    project: project?.name ?? null,
    owner,
    source,
    envFile,
    inbox: { enabled: settings.inbox.enabled, stopGraceSeconds: settings.inbox.stopGraceSeconds },
    tools: settings.tools,
    confined: context.confined,
    home: order.home ?? homeOf(project, context.chats),
  });
  if (campaign.inbox.enabled) await folders.register(campaign);
  return campaign;
}

/** What a source's own `kapso.yaml` says. */
export async function draftOf({ folders }: Context, source: Source): Promise<BriefDraft> {
  const file = await folders.readBrief(source);
  return file ? readBrief(file, "kapso.yaml") : {};
}

export function projectNamed({ projects }: Settings, name: string): Project {
  const project = projects.find((each) => each.name === name.toLowerCase());
  if (project) return project;
  const names = projects.map((each) => each.name);
  const fix = names.length > 0 ? suggest(name, names) : "Ask Kapso's operator to add one under `projects`.";
  throw new InputError(`${quote(name)} is not a project. ${fix}`);
}

export async function checkDailyLimit({ settings, log, now }: Context): Promise<void> {
  const limit = settings().limits.dailyCostUsd;
  const spent = limit === null ? 0 : await log.spentOn(dayOf(now()));
  if (limit === null || spent < limit) return;
  throw new InputError(
    `Today's spend is ${formatCost(spent)}, and the limit is ${formatCost(limit)}. ` +
      "Try again after midnight UTC, or raise `limits.daily_cost_usd`.",
  );
}

/** A path that is a project's repository gets that project's env file, mounts and channel. */
function locate(settings: Settings, what: Order["what"]): { project: Project | undefined; repo: string } {
  if ("repo" in what) return { project: settings.projects.find(({ repo }) => repo === what.repo), repo: what.repo };
  const project = projectNamed(settings, what.project);
  return { project, repo: project.repo };
}

/** The count can be behind the folders, as after Redis was replaced. */
async function reserve(context: Context, stem: string, output: string | null): Promise<Pick<Launch, "id" | "folder">> {
  for (;;) {
    const id = `${stem}-${await context.log.count(stem)}`;
    const folder = await context.folders.reserve(id, output);
    if (folder) return { id, folder };
  }
}

function stemOf(repo: string): string {
  const name = repo.split(/[/:]/).findLast((part) => part !== "" && part !== ".git") ?? "";
  const words = name
    .toLowerCase()
    .replace(/\.git$/, "")
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 24).replace(/-$/, "") || "campaign";
}

function homeOf(project: Project | undefined, connected: ChatService[]): Launch["home"] {
  const homes = (project?.channels ?? []).map((channel) => ({
    service: /^\d+$/.test(channel) ? ("discord" as const) : ("slack" as const),
    channel,
  }));
  return homes.find(({ service }) => connected.includes(service)) ?? homes[0] ?? null;
}
