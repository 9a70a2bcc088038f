import type { AgentKind } from "../../config/settings.ts";
import { acpAgent } from "./acp/acp.ts";
import type { Agent } from "./agent.ts";
import { claudeCode } from "./claude-code/claude-code.ts";
import { codex } from "./codex/codex.ts";
import { commandAgent } from "./command/command.ts";
import { drivenAgent } from "./driven/driven-agent.ts";

export const agents: Record<AgentKind, Agent> = {
  "claude-code": drivenAgent(claudeCode),
  codex: drivenAgent(codex),
  acp: acpAgent,
  command: commandAgent(),
};
