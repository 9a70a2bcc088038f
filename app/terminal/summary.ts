import { oneLine, plural } from "../../lib/text/clip.ts";
import { formatCost } from "../../lib/text/format.ts";
import type { Verb } from "../../src/items/define.ts";
import { isOption } from "../../src/items/define.ts";
import type { ItemJson } from "../../src/items/kinds.ts";
import { rulesOf } from "../../src/items/kinds.ts";
import { figureWriter } from "../../src/metrics/format.ts";
import { explainText } from "../../src/views/explain.ts";
import { datasetsOf } from "../../src/views/places.ts";
import { alignRows, itemRows, itemState, type Row } from "../../src/views/rows.ts";
import type { StatusJson } from "../../src/views/shapes.ts";
import { headingFor, resumeFlags } from "../../src/views/stop-words.ts";
import type { Standing } from "../../src/views/updates.ts";

type Places = Pick<StatusJson, "campaign" | "folder" | "env_file">;

/** Where a campaign stands, and the lines to go on with. `kapso` is how to run the command from here. */
export function summary({ status, solution }: Standing, kapso: string): string {
  const { campaign, requests, offer } = status;
  const open = requests.filter(({ state }) => state === "open").length;
  const heading = [headingFor(status), campaign, open > 0 && plural(open, "open request")].filter(Boolean).join("  ");
  const flags = resumeFlags(status);
  const next: Row[] = [
    ...placesFor(requests, status),
    ...nextFor(requests, kapso),
    ...(offer?.kind === "failed" && offer.transcript_gone ? linesFor(offer, `${kapso} inbox`).slice(1) : []),
    ...(offer?.kind === "budget"
      ? [
          ["Lately", `${offer.trend} Extending adds ${offer.offer}.`] as Row,
          ["Extend", `${kapso} inbox approve ${campaign} ${offer.number}`] as Row,
        ]
      : []),
    ...(requests.length > 0 ? [["See again", `${kapso} inbox ${campaign}`] as Row] : []),
    ...(flags !== null && requests.length === 0
      ? [["Go on", `${kapso} build --resume ${campaign}${flags}`] as Row]
      : []),
  ];
  const blocks = [
    heading,
    solution && status.stopped_reason !== "waiting_for_user"
      ? explainText(solution, kapso)
      : alignRows(statusRows(status)),
    ...requests.map(itemBlock),
  ];
  return [...blocks, ...(next.length > 0 ? [alignRows(next)] : [])].join("\n\n");
}

export function inboxText(items: ItemJson[], places: Places[], kapso: string): string {
  if (items.length === 0) return "Nothing is waiting on you.";
  const next = [...places.flatMap((each) => placesFor(items, each)), ...nextFor(items, kapso)];
  return [...items.map(itemBlock), ...(next.length > 0 ? [alignRows(next)] : [])].join("\n\n");
}

function statusRows(status: StatusJson): Row[] {
  const write = figureWriter(status.unit, [status.best_score, status.baseline]);
  const score = (value: number | null): string => (value === null ? "none yet" : write(value));
  return [
    ["Objective", status.objective],
    ...(status.state === "done" ? [] : [["Now", status.phase] as Row]),
    ...status.measuring.map(({ label, value }): Row => [label, value]),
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
    ...(reply === null || (reply === "" && item.state === "declined") ? [] : [["reply", reply || "(done)"] as Row]),
    ...(held ? [["cause", [held.cause, held.fix].filter(Boolean).join("\n")] as Row] : []),
  ];
  return `${item.campaign} #${item.number}  ${item.kind}, ${itemState(item)}\n${alignRows(rows, "  ")}`;
}

function nextFor(items: ItemJson[], kapso: string): Row[] {
  const stranded = new Set(items.filter((item) => item.not_resumed).map(({ campaign }) => campaign));
  return [
    ...items.flatMap((item) => (item.state === "open" ? linesFor(item, `${kapso} inbox`) : [])),
    ...[...stranded].map((campaign): Row => ["Retry", `${kapso} inbox reply ${campaign}`]),
  ];
}

/** The words of `kapso inbox` for each choice: its verb, and what follows the item. A value is entered only in chat. */
const typed: Record<Exclude<Verb, `option-${number}`>, [verb: string, rest?: string] | null> = {
  done: ["reply", ' "done"'],
  reply: ["reply", ' "your answer"'],
  value: null,
  "value-project": null,
  decline: ["decline"],
  approve: ["approve"],
  "approve-turn": ["approve", " --for-turn"],
  deny: ["deny", ' --reason "why"'],
  ack: ["ack"],
  retry: ["retry"],
  "new-session": ["retry", " --new-session"],
  "start-over": ["retry", " --fresh"],
};

function linesFor(item: ItemJson, inbox: string): Row[] {
  const lines = new Map<string, string>();
  for (const { verb, label, line = label } of rulesOf(item).choices(item)) {
    const [word, rest = ""] = (!isOption(verb) && typed[verb]) || [];
    if (word && !lines.has(line)) lines.set(line, `${inbox} ${word} ${item.campaign} ${item.number}${rest}`);
    if (verb === "approve" && rulesOf(item).settledBy === "verdict") {
      lines.set("Who may", `Anyone but ${oneLine(item.owner, 40)}, unless approvals.allow_self is set`);
    }
  }
  return [...lines];
}

function placesFor(items: ItemJson[], { campaign, env_file, folder }: Places): Row[] {
  const asksFor = (prefix: string): boolean =>
    items.some(
      (item) =>
        item.campaign === campaign && item.state === "open" && item.kind === "request" && item.key.startsWith(prefix),
    );
  return [
    ...(asksFor("env:") ? [["Variables go in", env_file] as Row] : []),
    ...(asksFor("file:") ? [["Files go in", `${datasetsOf(folder)}/`] as Row] : []),
  ];
}
