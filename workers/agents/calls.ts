// Describes each program's tool calls in the one form that the approval gate takes.
import { relative, resolve } from "node:path";
import { isWithin } from "../../lib/files/is-within.ts";
import type { ToolCall } from "../../src/rules/policy/tool-call.ts";
import { trace } from "../sandbox/paths.ts";
import type { Turn } from "./agent.ts";

export type Call = Omit<ToolCall, "untrusted">;

/** An edit as the gate shows it: the resolved path, relative to the clone if inside it, then the change. */
export function editCall({ clone }: Turn, written: string, change: string): Call {
  const top = trace(clone).real;
  const { real } = trace(resolve(clone, written));
  const path = isWithin(real, top) ? relative(top, real) : real;
  // The policy reads the first line as the path, so a path must not bring a line break of its own.
  return { tool: "edit", command: `${path.includes("\n") ? JSON.stringify(path) : path}\n${change}` };
}

export function replacement(before: string | null, after: string): string {
  const marked = (mark: string, text: string): string => mark + text.replaceAll("\n", `\n${mark}`);
  return before === null ? marked("+", after) : `${marked("-", before)}\n${marked("+", after)}`;
}

/** `mcp__SERVER__TOOL` as the policy spells it. Any other name stays as it is. */
export function policyName(tool: string): string {
  return tool.replace(/^mcp__(.+?)__/, "mcp:$1/");
}
