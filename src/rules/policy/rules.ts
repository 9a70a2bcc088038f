import type { PolicyRule } from "../../../config/policy.ts";
import { beginsWith, fits, fitsTarget, resembles } from "./patterns.ts";
import { type Step, stepsOf } from "./steps.ts";
import type { ToolCall } from "./tool-call.ts";

export interface Judgement {
  action: PolicyRule["action"];
  /** Which rule decided, in words, with its reason. */
  rule: string;
}

const strictness = { allow: 0, ask: 1, deny: 2 };

/** Each step of a call gets the first rule that matches it, or else the mode. The strictest of those decides. */
export function judgeCall(rules: PolicyRule[], mode: "auto" | "ask", call: ToolCall): Judgement {
  const byMode: Judgement = { action: mode === "ask" ? "ask" : "allow", rule: `approvals.mode is ${mode}` };
  const judgements = stepsOf(call).flatMap((step) => judgeStep(rules, byMode, step));
  return judgements.reduce(stricter, judgements[0] ?? { action: "allow", rule: "the line changes nothing" });
}

function stricter(one: Judgement, other: Judgement): Judgement {
  return strictness[other.action] > strictness[one.action] ? other : one;
}

function judgeStep(rules: PolicyRule[], byMode: Judgement, step: Step): Judgement[] {
  const found: Judgement[] = [];
  if (step.kind === "unreadable" && (byMode.action === "ask" || rules.some(guardsShell))) {
    found.push({ action: "ask", rule: `the line could not be checked: ${step.why}` });
  }
  for (const [index, rule] of rules.entries()) {
    const match = matchOf(rule, step);
    if (match === "yes") return [...found, { action: rule.action, rule: describe(rule, index) }];
    if (match === "maybe") {
      found.push({ action: "ask", rule: `once it runs, the line may match ${describe(rule, index)}` });
    }
  }
  return step.kind === "command" && step.passive ? found : [...found, byMode];
}

/** A line can write files, so the rules for edits bear on it too. */
function guardsShell({ action, tool }: PolicyRule): boolean {
  return action !== "allow" && ["shell", "edit"].some((name) => fits(tool ?? "*", name));
}

function matchOf({ action, tool, command }: PolicyRule, step: Step): "yes" | "maybe" | "no" {
  if (!fits(tool ?? "*", step.tool)) return "no";
  // A rule for the whole shell leaves a passive wrapper to be judged by what it runs.
  if (command === null || command === "*") return step.kind === "command" && step.passive ? "no" : "yes";
  switch (step.kind) {
    case "unreadable":
      return "no";
    case "target":
      if (step.target === null) return action === "allow" || tool === null ? "no" : "maybe";
      return fitsTarget(command, step.tool, step.target) ? "yes" : "no";
    case "command":
      if (action === "allow") return beginsWith(command, step.words) ? "yes" : "no";
      if (resembles(command, step.words, false)) return "yes";
      return resembles(command, step.words, true) ? "maybe" : "no";
  }
}

function describe({ action, tool, command, reason }: PolicyRule, index: number): string {
  const what = [action, tool, command && `"${command}"`].filter(Boolean).join(" ");
  return `rule ${index + 1} (${what})${reason ? `: ${reason}` : ""}`;
}
