import type { Campaign } from "../../src/campaign/campaign.ts";
import type { Measurement } from "../../src/campaign/tasks.ts";
import type { PinnedHarness } from "../../src/harness/harness.ts";
import { readVerification } from "../../src/harness/verification.ts";
import { mask } from "../../src/secrets/mask.ts";
import { keepTail } from "../sandbox/tail.ts";
import type { Site } from "../site.ts";
import { type Bed, run } from "./measure.ts";

interface Verifier {
  command: string;
  env: Record<string, string>;
}

export async function layOutVerifier(
  { workspace }: Site,
  { seed }: Campaign,
  harness: PinnedHarness,
): Promise<Verifier> {
  const env = {
    KAPSO_HARNESS: await workspace.unpack(harness.commit, "harness"),
    KAPSO_BASE: await workspace.unpack(seed?.commit ?? "", "baseline"),
  };
  return { command: harness.verifier ?? "", env };
}

/** A verifier that gives no verdict has verified nothing, so the candidate does not stand either. */
export async function verify(bed: Bed, { command, env }: Verifier): Promise<Measurement> {
  const stdout = keepTail();
  const ran = await run(
    { ...bed, env },
    "Rejected: the verifier",
    command,
    (line, stream) => stream === "stdout" && stdout.push(`${line}\n`),
  );
  const verification = readVerification(mask(stdout.text(), bed.site.secrets));
  if ("problem" in verification) {
    return { ...ran, rejected: true, problem: ran.problem ?? `Rejected: ${verification.problem}` };
  }
  const problem = verification.verdict === "void" ? `Rejected by the verifier: ${verification.summary}` : ran.problem;
  return { ...ran, verification, problem, rejected: problem !== null };
}
