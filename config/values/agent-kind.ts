import { type AgentKind, agentKinds } from "../settings.ts";
import { notSupported, readChoice } from "./choice.ts";

export function readAgentKind(written: string): AgentKind {
  if (/^acp$/i.test(written.trim())) throw notSupported("acp", `one of: ${agentKinds.join(", ")}`);
  return readChoice(written, agentKinds, { claude: "claude-code" });
}
