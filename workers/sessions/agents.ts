import type { AgentKind } from "../../config/settings.ts";
import { acpAgent } from "../agents/acp/acp.ts";
import type { Agent } from "../agents/agent.ts";
import { claudeCode } from "../agents/claude-code/claude-code.ts";
import { codex } from "../agents/codex/codex.ts";
import { commandAgent } from "../agents/command/command.ts";
import { drivenAgent } from "../agents/driven/driven-agent.ts";

export const agents: Record<AgentKind, Agent> = {
  "claude-code": drivenAgent(claudeCode),
  codex: drivenAgent(codex),
  acp: acpAgent,
  command: commandAgent(),
};
