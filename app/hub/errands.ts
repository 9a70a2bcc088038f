import { z } from "zod";
import { resolveVariables } from "../../config/files/env-references.ts";
import { InputError } from "../../config/input-error.ts";
import { granted } from "../../src/approvals/access.ts";
import { type Campaign, errandOf, sessionOf } from "../../src/campaign/campaign.ts";
import type { Errand, ErrandResult } from "../../src/errands/errand.ts";
import { entryPointFor, isLeftToHub } from "../../src/errands/errands.ts";
import { distil } from "../../src/lessons/distil.ts";
import { readProposedCards } from "../../src/lessons/proposed.ts";
import { readTag } from "../../src/reading/tags.ts";
import { traceJson } from "../../src/record/trace.ts";
import { secretValues } from "../../src/secrets/mask.ts";
import type { Context } from "../../src/service/context.ts";
import type { Depot } from "../../src/service/ports.ts";
import { clip, plural } from "../../src/text/clip.ts";
import { shellWord } from "../../src/text/shell-word.ts";
import { commitToLessonStore } from "../../storage/pinned/lesson-store.ts";
import type { Deployments } from "../../workers/deploy/deployments.ts";

export interface ErrandParts {
  context: Context;
  depot: Depot;
  deployments: Deployments;
}

const Call = z.object({ method: z.string().default("GET"), path: z.string(), body: z.unknown().optional() });

export async function finishErrand(parts: ErrandParts, id: string): Promise<void> {
  const { campaigns } = parts.context;
  const campaign = await campaigns.get(id);
  const errand = errandOf(campaign);
  if (!errand || errand.kind === "confirm" || campaign.stop || !isLeftToHub(campaign, errand)) return;

  const work =
    errand.kind === "learn" ? learn(parts, campaign, errand) : deploy(parts, campaign, errand, errand.target);
  const result = await work.catch((error: Error): ErrandResult => ({ ok: false, said: error.message, url: null }));
  await campaigns.send(id, {
    type: "FinishErrand",
    begunAt: errand.begunAt,
    result: { ...result, said: clip(result.said, 4000) },
  });
}

async function learn({ depot }: ErrandParts, campaign: Campaign, { report, session }: Errand): Promise<ErrandResult> {
  const failure = campaign.failures.find((each) => each.session === session);
  if (failure) throw new InputError(`Nothing was learnt, because the session failed: ${failure.error}`);
  const secrets = secretValues(resolveVariables(await depot.env(campaign.id), {}));
  let distilled: ReturnType<typeof distil> = { files: {}, dropped: [] };
  await commitToLessonStore(
    campaign.kit.bank,
    (existing) => {
      distilled = distil(readProposedCards(report), traceJson(campaign), existing, secrets);
      return distilled.files;
    },
    `Learn from ${campaign.id}`,
  );
  const written = Object.keys(distilled.files).length;
  const lines = [
    written > 0 ? `${plural(written, "card")} added or changed in ${campaign.kit.bank}.` : "Nothing new was learnt.",
    ...distilled.dropped.map(({ title, why }) => `Dropped “${title}”: ${why}`),
  ];
  return { ok: true, said: lines.join("\n"), url: null };
}

async function deploy(
  { context, depot, deployments }: ErrandParts,
  campaign: Campaign,
  errand: Errand,
  target: "local" | "docker",
): Promise<ErrandResult> {
  const { id, folder, brief } = campaign;
  const settings = context.settings();
  const entry = brief.start === null ? entryPointFor(campaign, errand) : undefined;
  const start = brief.start ?? readTag(entry?.report ?? "", "start");
  if (!start) {
    throw new InputError(
      `${id} was not deployed: the session named no start command. Deploy again, or set \`start:\` in kapso.yaml.`,
    );
  }

  const mounts = [
    settings.projects.find(({ name }) => name === campaign.project),
    ...granted(settings, campaign),
  ].flatMap((each) => each?.mounts ?? []);
  const commit =
    entry?.session == null ? errand.commit : (sessionOf(campaign, entry.session).save?.code ?? errand.commit);
  const inWorkdir = (command: string): string =>
    brief.workdir ? `cd ${shellWord(`./${brief.workdir}`)} || exit; ${command}` : command;
  // A session writes its start command for the root.
  const commands = {
    start: brief.start === null ? start : inWorkdir(start),
    setup: brief.setup && inWorkdir(brief.setup),
  };
  const order = { campaign: id, folder, commit, target, ...commands, env: await depot.env(id), mounts };
  const { url } = await deployments.deploy({ ...order, call: callIn(entry?.report ?? "") });
  return { ok: true, said: `${id} is deployed, and has answered a real call: ${url}`, url };
}

function callIn(report: string): { method: string; path: string; body: string | null } | null {
  const written = readTag(report, "call");
  if (!written) return null;
  try {
    const { method, path, body = null } = Call.parse(JSON.parse(written));
    return { method, path, body: body === null || typeof body === "string" ? body : JSON.stringify(body) };
  } catch {
    throw new InputError("Nothing was deployed: the session's <call> is not JSON with a `path`. Deploy again.");
  }
}
