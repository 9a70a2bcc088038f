import { formatMoment } from "../../lib/text/format.ts";
import { spelledOut } from "../../lib/text/printable.ts";
import type { ItemJson } from "./shapes.ts";

export type Row = [label: string, value: string];
export type MaybeRow = [label: string, value: string | null | undefined];

/** Leaves out the rows with nothing to say. */
export function filled(rows: MaybeRow[]): Row[] {
  return rows.filter((row): row is Row => Boolean(row[1]));
}

/** The rows that hold a program's own text. */
export const codeRows = ["hit", "command", "brief", "cause"];

/** An item as people read it, the same on a card, in the console and in a terminal. */
export function itemRows(item: ItemJson): Row[] {
  const rows = rowsOf(item).filter((row): row is Row => row[1] !== null);
  return item.reason ? [...rows, ["reason", item.reason]] : rows;
}

export function itemState({ state, settled_by, not_resumed }: ItemJson): string {
  if (not_resumed) return `${state}, campaign not resumed`;
  return settled_by ? `${state} by ${settled_by}` : state;
}

/** Labels in one column. Every further line of a value is indented, so none can pass for a row. */
export function alignRows(rows: Row[], indent = ""): string {
  const width = Math.max(...rows.map(([label]) => label.length)) + 2;
  const under = `\n${indent}${" ".repeat(width)}`;
  return rows.map(([label, value]) => indent + label.padEnd(width) + value.split(/\r\n?|\n/).join(under)).join("\n");
}

function rowsOf(item: ItemJson): MaybeRow[] {
  switch (item.kind) {
    case "request":
      return [
        ["key", item.key],
        ["for", item.for],
        ["previous reply", item.previous_reply === "" ? "(done)" : item.previous_reply],
        ["hit", item.hit],
        ["tried", item.tried],
        ["fix", item.fix],
        ["next", item.next_steps],
      ];
    case "question":
      return [
        ["question", item.question],
        ["options", item.options.join("\n") || null],
        ["for", item.for],
      ];
    case "notice":
      return [["message", item.message]];
    case "tool_call":
      return [
        ["command", spelledOut(item.command)],
        ["where", `${item.tool} by ${item.agent} on ${item.machine}, ${item.sandbox}`],
        ["for", `${item.owner}'s ${item.for}`],
        ["rule", item.rule],
        [
          "untrusted",
          item.untrusted ? "Yes. Web pages, outside tools or a guest's text have entered this turn." : "No.",
        ],
        ["similar", item.similar],
        ["asked", formatMoment(Date.parse(item.opened_at))],
        ["deadline", `${formatMoment(Date.parse(item.expires_at))}. Silence means no, and the work goes on.`],
      ];
    case "job_start":
      return [
        ["why", item.why],
        ["brief", spelledOut(item.brief)],
      ];
    case "access":
      return [
        ["access", item.name],
        ["grants", item.grants],
        ["why", item.why],
        ["for", `${item.owner}'s ${item.for}`],
      ];
    case "failed":
      return [
        ["cause", item.cause],
        ["fix", item.fix],
        ["retry", item.retry_at && `By itself, at ${formatMoment(Date.parse(item.retry_at))}.`],
      ];
    case "denied":
      return [
        ["command", spelledOut(item.command)],
        ["rule", item.rule],
        ["for", item.for],
      ];
    case "budget":
      return [
        ["ran out", item.ran_out],
        ["lately", item.trend],
        ["extend by", item.offer],
      ];
  }
}
