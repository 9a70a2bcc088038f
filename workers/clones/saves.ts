import { FaultError } from "../../lib/errors/fault.ts";
import type { Runner } from "../sandbox/sandbox.ts";
import { commitCode } from "./commit-code.ts";
import { commitTranscript } from "./commit-transcript.ts";
import { transfer } from "./git.ts";
import type { RunFolder } from "./run-folder.ts";
import { commitFault, complaintOf, SessionPushError } from "./save-errors.ts";
import type { Commits } from "./stage.ts";
import { together } from "./together.ts";
import type { Saved, SavedCode, Saving, Wanted } from "./workspace.ts";

/** One save of a run. `number` counts them from 1, so that each has refs of its own. */
interface Turn {
  folder: RunFolder;
  wanted: Wanted;
  number: number;
  runner: Runner;
}

export async function save(turn: Turn, what: Saving): Promise<Saved> {
  try {
    const saved = await commitBoth(turn, what);
    await pushBoth(turn, saved, what.secrets);
    if (what.code) await turn.folder.release();
    return saved;
  } catch (error) {
    await turn.folder.keep(complaintOf(error, what.secrets));
    throw error;
  }
}

export async function snapshot(turn: Turn, secrets: string[]): Promise<SavedCode> {
  const { folder, runner, wanted } = turn;
  const commit = (): Promise<SavedCode> =>
    commitCode(folder, runner, { commits: commitsOf(wanted), message: "Snapshot", secrets, runHook: false });
  try {
    // Git gives up on a file that changes as it reads it, and the agent is still at work.
    const saved = await commit().catch(commit);
    await push(folder, [`${saved.code}:${refOf(turn, "code")}`]);
    return saved;
  } catch (error) {
    throw new FaultError({ kind: "save", cause: `no snapshot was taken: ${complaintOf(error, secrets)}`, fix: null });
  }
}

async function commitBoth({ folder, runner, wanted }: Turn, { code, message, secrets }: Saving): Promise<Saved> {
  try {
    const unchanged: SavedCode = { code: wanted.commit, leftOut: [], leaked: [] };
    const [saved, { transcript, leftOut }] = await together(
      code ? commitCode(folder, runner, { commits: commitsOf(wanted), message, secrets, runHook: true }) : unchanged,
      commitTranscript(folder, secrets),
    );
    return { ...saved, transcript, leftOut: [...saved.leftOut, ...leftOut] };
  } catch (error) {
    throw commitFault(complaintOf(error, secrets), folder.clone);
  }
}

async function pushBoth(turn: Turn, { code, transcript }: Saved, secrets: string[]): Promise<void> {
  const { folder, wanted, number } = turn;
  const transcriptSpec = `${transcript}:${refOf(turn, "transcript")}`;
  await push(folder, [`${code}:${refOf(turn, "code")}`, transcriptSpec]).catch((error) => {
    // Not the experiment's branch: the hub keeps that where the log says, and the log has not heard of this save.
    const name = `rescued/${wanted.run}-${number}`;
    const [branch, ref] = folder.line
      ? [`kapso/runs/${name}`, `refs/kapso/runs/${name}`]
      : [name, `refs/heads/${name}`];
    const options = ["-C", folder.privateRepo, ...(folder.line?.byHand ?? [])];
    const command = ["git", ...options, "push", "hub", `${code}:${ref}`, transcriptSpec];
    throw new SessionPushError(complaintOf(error, secrets), { folder: folder.path, branch, command });
  });
}

/** The campaign's folder is set to sync what it receives before it answers. */
function push(folder: RunFolder, refspecs: string[]): Promise<string> {
  return transfer(folder, ["push", "--quiet", "--atomic", "hub", ...refspecs]);
}

function commitsOf({ commit, seed, overlay }: Wanted): Commits {
  return { base: commit, seed, overlay: overlay?.commit ?? null };
}

function refOf({ wanted, number }: Turn, part: "code" | "transcript"): string {
  return `refs/kapso/runs/${wanted.run}/${number}/${part}`;
}
