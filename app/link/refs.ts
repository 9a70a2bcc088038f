import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { readEnvironment } from "../../config/environment.ts";
import { InputError, quote } from "../../config/input-error.ts";
import { campaignFolderAround, readSolution, readStatus } from "../../storage/record/read-record.ts";
import type { Ref, Standing } from "./calls.ts";
import { HubRefusal } from "./connection.ts";

/** A campaign as a person names it: by id, by folder, or by being inside its folder. */
export async function findRef(word: string | null): Promise<Ref | null> {
  const isId = word !== null && /^[\w-]+-\d+$/.test(word) && !isCampaignFolder(word);
  if (isId) return { id: word, folder: null };
  const folder = word === null || existsSync(word) ? campaignFolderAround(word ?? ".") : null;
  const status = folder && (await readStatus(folder));
  if (folder && status) return { id: status.campaign, folder: realpathSync(folder) };
  if (word === null) return null;
  throw new InputError(
    `${quote(word)} is neither a campaign's id nor its folder. \`kapso status\` lists the campaigns.`,
  );
}

export function isCampaignFolder(word: string): boolean {
  return word !== "" && existsSync(word) && campaignFolderAround(word) === resolve(word);
}

/** A campaign that this hub does not have, such as a copied one, can still be read from its folder. */
export async function orFromFolder<T>(
  ref: Ref | null,
  env: NodeJS.ProcessEnv,
  asked: Promise<T>,
  read: (standing: Standing) => T,
): Promise<T> {
  try {
    return await asked;
  } catch (error) {
    if (!ref || !(error instanceof HubRefusal) || error.code !== "not_found") throw error;
    const folder = ref.folder ?? join(readEnvironment(env).home, "campaigns", ref.id);
    const status = await readStatus(folder);
    if (!status) throw error;
    return read({ status, solution: status.state === "done" ? await readSolution(folder) : null });
  }
}
