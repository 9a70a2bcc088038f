import { z } from "zod";
import { trace } from "../../sandbox/paths.ts";
import type { Turn } from "../agent.ts";
import { type Call, editCall } from "../calls.ts";
import { shellLineOf } from "./events.ts";

export const RequestId = z.union([z.number(), z.string()]);
export type RequestId = z.infer<typeof RequestId>;

/** The app server's request for an approval. It has no calls if what it is about was never announced. */
export interface Request {
  id: RequestId;
  threadId: string;
  calls: Call[];
  /** What the response calls its verdict. */
  field: "decision" | "action";
}

const Change = z.object({
  path: z.string(),
  kind: z.object({ type: z.string(), move_path: z.string().nullish() }),
  diff: z.string(),
});
const Item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("fileChange"), id: z.string(), changes: z.array(Change) }),
  z.object({
    type: z.literal("mcpToolCall"),
    id: z.string(),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
  }),
]);
type Item = z.infer<typeof Item>;

const inThread = z.object({ threadId: z.string() });
const ApprovalRequest = z.discriminatedUnion("method", [
  z.object({
    method: z.literal("item/commandExecution/requestApproval"),
    id: RequestId,
    params: inThread.extend({ kind: z.literal("command").optional(), command: z.string(), cwd: z.string() }),
  }),
  z.object({
    method: z.literal("item/fileChange/requestApproval"),
    id: RequestId,
    params: inThread.extend({ itemId: z.string() }),
  }),
  z.object({
    method: z.literal("mcpServer/elicitation/request"),
    id: RequestId,
    params: inThread.extend({
      serverName: z.string(),
      _meta: z.object({ codex_approval_kind: z.literal("mcp_tool_call"), tool_params: z.unknown().optional() }),
    }),
  }),
]);
const Announcement = z.object({ method: z.enum(["item/started", "item/completed"]), params: z.object({ item: Item }) });

/** Must be given every message, because a request leaves out what an earlier item has announced. */
export function readRequests(turn: Turn): (message: unknown) => Request | null {
  const inProgress = new Map<string, Item>();

  function callsOf({ method, params }: z.infer<typeof ApprovalRequest>): Call[] {
    if (method === "item/commandExecution/requestApproval") return [shellCall(turn, params.command, params.cwd)];
    if (method === "item/fileChange/requestApproval") {
      const item = inProgress.get(params.itemId);
      return item?.type === "fileChange" ? item.changes.flatMap((change) => editCalls(turn, change)) : [];
    }
    const command = JSON.stringify(params._meta.tool_params ?? {});
    const tools = [...inProgress.values()].flatMap((item) => {
      const fits = item.type === "mcpToolCall" && item.server === params.serverName;
      return fits && JSON.stringify(item.arguments ?? {}) === command ? `mcp:${item.server}/${item.tool}` : [];
    });
    // The request names no item. If several fit, it needs the approval of each.
    return [...new Set(tools)].map((tool) => ({ tool, command }));
  }

  return (message) => {
    const { data: announcement } = Announcement.safeParse(message);
    if (announcement?.method === "item/started") inProgress.set(announcement.params.item.id, announcement.params.item);
    else if (announcement) inProgress.delete(announcement.params.item.id);

    const { data: approval } = ApprovalRequest.safeParse(message);
    if (!approval) return null;
    const field = approval.method === "mcpServer/elicitation/request" ? "action" : "decision";
    return { id: approval.id, threadId: approval.params.threadId, calls: callsOf(approval), field };
  };
}

/** The approver must see when a command runs outside the clone's root. */
function shellCall({ clone }: Turn, reported: string, cwd: string): Call {
  const move = trace(cwd).real === trace(clone).real ? "" : `cd '${cwd.replaceAll("'", "'\\''")}'\n`;
  return { tool: "shell", command: move + shellLineOf(reported) };
}

/** A move changes two paths, and a rule may guard either. */
function editCalls(turn: Turn, { path, kind, diff }: z.infer<typeof Change>): Call[] {
  if (!kind.move_path) return [editCall(turn, path, `${kind.type}:\n${diff}`)];
  return [
    editCall(turn, path, `move to ${kind.move_path}`),
    editCall(turn, kind.move_path, `move from ${path}:\n${diff}`),
  ];
}
