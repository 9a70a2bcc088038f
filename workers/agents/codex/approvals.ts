import { z } from "zod";
import type { GateAnswer, Turn } from "../agent.ts";
import type { Wire } from "../driven/driver.ts";
import { type Request, RequestId, readRequests } from "./requests.ts";
import type { Rpc } from "./rpc.ts";

const unseen: GateAnswer = { allow: false, reason: "Codex did not show what it would do." };

const Withdrawn = z.object({ method: z.literal("serverRequest/resolved"), params: z.object({ requestId: RequestId }) });
const Servers = z.object({
  config: z.object({
    mcp_servers: z.record(z.string(), z.object({ tools: z.record(z.string(), z.unknown()).nullish() })),
  }),
});

/** A thread's settings that make Codex ask first, also for the servers that the operator's `command` adds. */
export async function approvalSettings(rpc: Rpc): Promise<{ approvalPolicy: string; [setting: string]: unknown }> {
  const { kapso: _, ...outside } = Servers.parse(await rpc.call("config/read", {})).config.mcp_servers;
  const modes = Object.entries(outside).flatMap(([server, { tools }]) => [
    `mcp_servers.${server}.default_tools_approval_mode`,
    ...Object.keys(tools ?? {}).map((tool) => `mcp_servers.${server}.tools.${tool}.approval_mode`),
  ]);
  const config = Object.fromEntries(modes.map((mode) => [mode, "prompt"]));
  return { approvalPolicy: "untrusted", approvalsReviewer: "user", config };
}

/** Answers requests for approval, from every thread. True when the message was one. */
export function answerApprovals(
  turn: Turn,
  wire: Wire,
  rpc: Rpc,
  mainThread: () => string | null,
): (message: unknown) => boolean {
  const requestIn = readRequests(turn);
  const held = new Map<RequestId, AbortController>();

  async function answer({ id, threadId, calls, field }: Request): Promise<void> {
    const hold = new AbortController();
    held.set(id, hold);
    const decision = calls.length > 0 ? await wire.decide(calls, hold.signal) : unseen;
    held.delete(id);
    if (hold.signal.aborted) return;
    if (!decision.allow) await explain(threadId, decision.reason);
    wire.send({ id, result: { [field]: decision.allow ? "accept" : "decline" } });
  }

  /** A decline carries no text, so the reason is injected as a note. If a subagent refuses it, its parent is told. */
  async function explain(threadId: string, reason: string): Promise<void> {
    const note = (to: string | null, text: string): Promise<unknown> => {
      const items = [{ type: "message", role: "developer", content: [{ type: "input_text", text }] }];
      return rpc.call("thread/inject_items", { threadId: to, items });
    };
    await note(threadId, `Kapso denied your call: ${reason}`)
      .catch(() => note(mainThread(), `Kapso denied a subagent's call: ${reason}`))
      .catch(() => wire.did("Codex could not be told why its call was denied."));
  }

  return (message) => {
    if (!turn.gate) return false;
    const { data: withdrawn } = Withdrawn.safeParse(message);
    if (withdrawn) held.get(withdrawn.params.requestId)?.abort();
    const request = requestIn(message);
    if (request) void answer(request);
    return request !== null;
  };
}
