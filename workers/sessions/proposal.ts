import { rm, writeFile } from "node:fs/promises";
import { InputError } from "../../config/input-error.ts";
import { writeBrief } from "../../src/brief/write-brief.ts";
import type { Campaign } from "../../src/campaign/campaign.ts";
import { readDraft } from "../../src/evaluator/draft.ts";
import type { Proposed } from "../../src/evaluator/proposal.ts";
import { readTag } from "../../src/reading/tags.ts";
import { clip } from "../../src/text/clip.ts";
import { placeIn } from "../clones/place-in.ts";
import { evaluatorDiff } from "../evaluation/evaluator-files.ts";
import type { Site } from "../site.ts";

/** What a drafting session proposes, from what it said and the commit that it saved. */
export async function proposalOf(site: Site, campaign: Campaign, commit: string, text: string): Promise<Proposed> {
  const measures = clip(readTag(text, "measures") ?? "The agent did not say.", 2000);
  const brief = await readDraft(text, campaign.brief, await site.workspace.tree(commit)).catch((error: unknown) => {
    if (error instanceof InputError) return error;
    throw error;
  });
  if (brief instanceof InputError) {
    const { direction } = campaign.brief;
    return { commit, evaluate: "", direction, case: measures, diff: "", problem: brief.message };
  }

  const { evaluate, direction, briefFile } = brief;
  const diff = await evaluatorDiff(site, { ...campaign, brief }, commit);
  const file = await placeIn(site.workspace.clone, briefFile);
  if (!file) return { commit, evaluate, direction, case: measures, diff, brief };
  await rm(file, { force: true, recursive: true });
  await writeFile(file, writeBrief(brief), { flag: "wx" });
  const { code: commitWithBrief } = await site.workspace.snapshot(site.cell, site.secrets);
  return { commit, evaluate, direction, case: measures, diff, brief, commitWithBrief };
}
