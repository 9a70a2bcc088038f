import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Campaign, itemOf, messageOf } from "../../src/campaign/campaign.ts";
import type { Entry } from "../../src/campaign/events.ts";
import type { Session } from "../../src/campaign/tasks.ts";
import { itemJson } from "../../src/record/item-json.ts";
import { narrate } from "../../src/record/narrate.ts";
import { recordFile } from "../../src/record/places.ts";
import { solutionJson } from "../../src/record/solution-json.ts";
import { runStateJson, statusJson } from "../../src/record/status.ts";
import { branchOf } from "../../src/search/experiment.ts";
import { bestCandidate } from "../../src/search/ranking.ts";
import { printable } from "../../src/text/printable.ts";
import { checkOut, moveBranches } from "../git/branches.ts";
import { appendLines, lastVersionIn, replaceJson } from "./files.ts";
import { readSolution, readStatus } from "./read-record.ts";

/** `status.json` is written last, so whoever reads a version there finds everything else at least as new. */
export async function writeRecord(campaign: Campaign, read: (after: number) => Promise<Entry[]>): Promise<void> {
  const { folder } = campaign;
  const eventsFile = recordFile(folder, "events.jsonl");
  // Someone who deleted a campaign's folder does not want part of it back.
  if (!existsSync(dirname(eventsFile))) return;

  const [logged, shown] = await Promise.all([lastVersionIn(eventsFile), shownVersion(campaign)]);
  const entries = (await read(Math.min(logged, shown))).filter(({ version }) => version <= campaign.version);
  const unlogged = entries.filter(({ version }) => version > logged);
  const unshown = entries.filter(({ version }) => version > shown);

  await appendToInbox(campaign, unlogged);
  await appendLines(recordFile(folder, "campaign.log"), logLines(campaign, unlogged));
  await appendLines(
    eventsFile,
    unlogged.map((entry) => JSON.stringify(entry)),
  );
  if (shown >= campaign.chat.changedAt) return;

  await updateBranches(campaign, unshown);
  if (campaign.stop) await replaceJson(recordFile(folder, "solution.json"), solutionJson(campaign));
  await replaceJson(recordFile(folder, "run_state.json"), runStateJson(campaign));
  await replaceJson(recordFile(folder, "status.json"), statusJson(campaign));
}

/** A file that is missing or damaged counts as showing nothing, and so is written again. */
async function shownVersion({ folder, stop }: Campaign): Promise<number> {
  const status = await readStatus(folder).catch(() => null);
  const isWhole = !stop || (await readSolution(folder).catch(() => null)) !== null;
  return status && isWhole ? status.version : 0;
}

/** A line for each item that changed, as it now stands. An item's last line is its state. */
async function appendToInbox(campaign: Campaign, entries: Entry[]): Promise<void> {
  const opened = entries.filter(({ event }) => event.type === "ItemOpened").length;
  const changed = new Set(campaign.items.slice(campaign.items.length - opened).map(({ number }) => number));
  for (const { event } of entries) {
    const item = "message" in event ? messageOf(campaign, event.message).item : "item" in event ? event.item : null;
    if (item !== null) changed.add(item);
  }
  if (changed.size === 0) return;

  const path = recordFile(campaign.folder, "inbox.jsonl");
  if ((await lastVersionIn(path)) >= campaign.version) return;
  const lines = [...changed].map((item) => ({
    version: campaign.version,
    ...itemJson(campaign, itemOf(campaign, item)),
  }));
  await appendLines(
    path,
    lines.map((line) => JSON.stringify(line)),
  );
}

function logLines(campaign: Campaign, entries: Entry[]): string[] {
  return narrate(campaign, entries).map(({ at, line }) => `${new Date(at).toISOString()} ${printable(line)}`);
}

async function updateBranches(campaign: Campaign, entries: Entry[]): Promise<void> {
  const has = (type: Entry["event"]["type"]): boolean => entries.some(({ event }) => event.type === type);
  if (has("RunSaved") || has("ExperimentOpened")) {
    const tips = campaign.experiments.map(({ number, commit, parentCommit }) => [
      branchOf(number),
      commit ?? parentCommit,
    ]);
    const entryPoint = campaign.tasks.findLast(
      (task): task is Session => task.kind === "session" && task.role === "deploy",
    )?.save;
    await moveBranches(campaign.folder, {
      ...Object.fromEntries(tips),
      ...(entryPoint && { kapso_deploy: entryPoint.code }),
    });
  }
  const best = campaign.stop && has("CampaignStopped") ? bestCandidate(campaign) : null;
  if (best) await checkOut(campaign.folder, branchOf(best.number));
}
