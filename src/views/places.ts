import { join } from "node:path";
import { DATASETS } from "../model/conventions.ts";
import type { Launch } from "../model/launch.ts";

type RecordFile = "solution.json" | "status.json" | "run_state.json" | "inbox.jsonl" | "events.jsonl" | "campaign.log";

/** A file of the readable record, or the campaign's own env file beside it. */
export function recordFile(folder: string, name: RecordFile | "env"): string {
  return join(folder, ".kapso", name);
}

/** Where a person should put a variable. */
export function envFileOf({ envFile, folder }: Launch): string {
  return envFile ?? recordFile(folder, "env");
}

/** Where a person should put a file. */
export function datasetsOf(folder: string): string {
  return join(folder, DATASETS);
}
