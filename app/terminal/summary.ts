import { solutionRows } from "../../src/record/explain.ts";
import { datasetsOf } from "../../src/record/places.ts";
import { alignRows, itemRows, itemState, type Row } from "../../src/record/rows.ts";
import type { ItemJson, StatusJson } from "../../src/record/shapes.ts";
import { headingFor, resumeFlags } from "../../src/record/stop-words.ts";
import { plural } from "../../src/text/clip.ts";
import { formatCost, formatScore } from "../../src/words/format.ts";
import type { Standing } from "../link/calls.ts";

/** Where a campaign stands, and the lines to go on with. `kapso` is how to run the command from here. */
export function summary({ status, solution }: Standing, kapso: string): string {
  const { campaign, requests } = status;
  const open = requests.filter(({ state }) => state === "open").length;
  const heading = [headingFor(status), campaign, open > 0 && plural(open, "open request")].filter(Boolean).join("  ");
  const flags = resumeFlags(status);
  const next: Row[] = [
    ...nextFor(requests, kapso),
    ...placesFor(status),
    ...(flags !== null && requests.length === 0
      ? [["Go on", `${kapso} build --resume ${campaign}${flags}`] as Row]
      : []),
  ];
  const blocks = [
    heading,
    alignRows(solution ? solutionRows(solution) : statusRows(status)),
    ...requests.map(itemBlock),
  ];
  return [...blocks, ...(next.length > 0 ? [alignRows(next)] : [])].join("\n\n");
}

export function inboxText(items: ItemJson[], kapso: string): string {
  if (items.length === 0) return "Nothing is waiting on you.";
  const next = nextFor(items, kapso).filter(([label]) => label !== "See again");
  return [...items.map(itemBlock), ...(next.length > 0 ? [alignRows(next)] : [])].join("\n\n");
}

function statusRows(status: StatusJson): Row[] {
  const score = (value: number | null): string => (value === null ? "none yet" : formatScore(value));
  return [
    ["Objective", status.objective],
    ["Now", status.phase],
    ["Best score", `${score(status.best_score)} (baseline ${score(status.baseline)})`],
    ["Experiments", `${status.experiments} of ${status.iterations}`],
    ["Cost", formatCost(status.cost_usd)],
    ["Folder", status.folder],
  ];
}

function itemBlock(item: ItemJson): string {
  const { not_resumed: held, reply } = item;
  const rows: Row[] = [
    ...itemRows(item),
    ...(reply === null ? [] : [["reply", reply || "(done)"] as Row]),
    ...(held ? [["cause", [held.cause, held.fix].filter(Boolean).join("\n")] as Row] : []),
  ];
  return `${item.campaign} #${item.number}  ${item.kind}, ${itemState(item)}\n${alignRows(rows, "  ")}`;
}

function nextFor(items: ItemJson[], kapso: string): Row[] {
  const open = items.filter(({ state }) => state === "open");
  const stranded = new Set(items.filter((item) => item.not_resumed).map(({ campaign }) => campaign));
  const rows = [
    ...open.map(({ campaign, number }): Row => ["Reply", `${kapso} inbox reply ${campaign} ${number} "done"`]),
    ...[...stranded].map((campaign): Row => ["Retry", `${kapso} inbox reply ${campaign}`]),
  ];
  return items[0] && rows.length > 0 ? [...rows, ["See again", `${kapso} inbox ${items[0].campaign}`]] : rows;
}

function placesFor({ requests, env_file, folder }: StatusJson): Row[] {
  const asksFor = (prefix: string): boolean =>
    requests.some(({ state, key }) => state === "open" && key.startsWith(prefix));
  return [
    ...(asksFor("env:") ? [["Variables go in", env_file] as Row] : []),
    ...(asksFor("file:") ? [["Files go in", `${datasetsOf(folder)}/`] as Row] : []),
  ];
}
