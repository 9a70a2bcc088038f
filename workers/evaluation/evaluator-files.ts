import { mask } from "../../lib/secrets/mask.ts";
import type { Campaign } from "../../src/model/campaign.ts";
import type { Wanted } from "../clones/workspace.ts";
import type { RunEnvironment } from "../run/run-environment.ts";

/** A person has to read it before accepting, and the log keeps it. */
const maxDiffLength = 60_000;

/** The evaluator's files, for a checkout whose own may be of another version or hold a change that was refused. */
export function evaluatorOverlay({ evaluator, proposals, seed, brief }: Campaign): Wanted["overlay"] {
  const commit = evaluator.commit ?? (evaluator.version > 0 && proposals.length > 0 ? seed?.commit : undefined);
  return commit ? { commit, paths: brief.protect } : undefined;
}

/** How a commit's protected files differ from the evaluator in force. */
export async function evaluatorDiff(
  { workspace, secrets }: RunEnvironment,
  { evaluator, seed, brief }: Campaign,
  commit: string,
): Promise<string> {
  const diff = mask(await workspace.diff(evaluator.commit ?? seed?.commit ?? commit, commit, brief.protect), secrets);
  const cut = `\n[${diff.length - maxDiffLength} more characters are not shown. Ask for a smaller change, or read commit ${commit}.]`;
  return diff.length > maxDiffLength ? diff.slice(0, maxDiffLength) + cut : diff;
}
