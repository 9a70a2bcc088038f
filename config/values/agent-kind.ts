import { type AgentKind, agentKinds } from "../settings.ts";
import { readChoice } from "./choice.ts";

export function readAgentKind(written: string): AgentKind {
  return readChoice(written, agentKinds, { claude: "claude-code" });
}
