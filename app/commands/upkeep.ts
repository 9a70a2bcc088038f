// `restore` and `gc`.
import { join } from "node:path";
import { readEnvironment } from "../../config/environment.ts";
import { at } from "../../config/input-error.ts";
import { readDuration } from "../../config/values/duration.ts";
import { alignRows } from "../../src/record/rows.ts";
import { sweepRunFolders } from "../../workers/clones/run-folder.ts";
import { withHub } from "../link/link.ts";
import type { Run } from "../terminal/invocation.ts";

export const restore: Run = async ({ env, flags, say, result }) => {
  const campaigns = await withHub(env, "terminal", (link) => link.call("restore", {}));
  const rows = campaigns.map(({ campaign, folder, saved_at, outcome }): [string, string] => [
    campaign ?? folder,
    `${saved_at ? `last saved ${saved_at}: ` : ""}${outcome}`,
  ]);
  if (!flags.json) say(rows.length > 0 ? alignRows(rows) : "There is no campaign folder to restore from.");
  result({ campaigns });
  return campaigns.some(({ outcome }) => outcome.startsWith("not restored")) ? 1 : 0;
};

export const gc: Run = async ({ env, flags, say, result }) => {
  const olderThanMs = at("--older-than", () => readDuration(String(flags["older-than"] ?? "30d")));
  const campaigns = await withHub(env, "terminal", (link) =>
    link.call("collect", { olderThanMs, confirmed: flags.yes === true }),
  );
  await sweepRunFolders(join(readEnvironment(env).home, "clones"));
  const rows = campaigns.map(({ campaign, folder, removed, kept }): [string, string] => [
    campaign,
    kept ? `kept, because ${kept}` : removed ? "removed" : `would be removed with ${folder}. To do it, add --yes`,
  ]);
  if (!flags.json) say(rows.length > 0 ? alignRows(rows) : "No finished campaign is that old.");
  result({ campaigns });
  return 0;
};
