import type { ItemJson } from "./shapes.ts";

export type Row = [label: string, value: string];

/** An item as people read it, the same on a card and in a terminal. */
export function itemRows(item: ItemJson): Row[] {
  const again: Row[] = item.previous_reply === null ? [] : [["previous reply", item.previous_reply || "(done)"]];
  return [
    ["key", item.key],
    ["for", item.for],
    ...again,
    ["hit", item.hit],
    ["tried", item.tried],
    ["fix", item.fix],
    ["next", item.next_steps],
  ];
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
