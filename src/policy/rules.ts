import type { PolicyRule } from "../../config/sections/policy.ts";
import type { ToolCall } from "./tool-call.ts";

export interface Judgement {
  action: PolicyRule["action"];
  /** Which rule decided, in words. */
  rule: string;
}

/** Matches a call whole, so a rule that names a command can only hold it for a person. */
export function judgeCall(rules: PolicyRule[], mode: "auto" | "ask", call: ToolCall): Judgement {
  const rule = rules.find(({ tool }) => tool === null || tool === "*" || tool === call.tool);
  if (!rule) return { action: mode === "ask" ? "ask" : "allow", rule: `approvals.mode is ${mode}` };
  return { action: rule.command ? "ask" : rule.action, rule: rule.reason ?? `a rule for ${call.tool}` };
}

/** What "Allow for this turn" passes. Null when the call must not be generalised. */
export function similarTo(call: ToolCall): { key: string; words: string } | null {
  return { key: JSON.stringify([call.tool, call.command]), words: "this same call" };
}
