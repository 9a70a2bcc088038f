import type { ToolCall } from "../../../src/rules/policy/tool-call.ts";
import type { GateAnswer } from "../../../workers/agents/agent.ts";
import { gate as latch } from "./bench.ts";

export const reason = "That belongs to another team.";

/** A gate that denies whatever has the word "forbidden" in it. */
export function denying() {
  const calls: ToolCall[] = [];
  async function gate(call: ToolCall): Promise<GateAnswer> {
    calls.push(call);
    return call.command.includes("forbidden") ? { allow: false, reason } : { allow: true };
  }
  return { gate, calls };
}

/** A gate that holds a call until the test allows it. */
export function holding() {
  const [asked, answer] = [latch<AbortSignal>(), latch<GateAnswer>()];
  function gate(_: ToolCall, signal: AbortSignal) {
    asked.open(signal);
    return answer.passed;
  }
  return { gate, held: asked.passed, allow: () => answer.open({ allow: true }) };
}
