import type { AgentOutcome } from "../agent.ts";
import type { LoginSources, Verdict } from "./driver.ts";

export const transcriptFix =
  "Continue with the agent that began the session, from a campaign folder that has its saves, or stop the campaign.";

/** Decides whether a failure counts against the experiment or is an infrastructure fault. */
export function endingOf(
  driver: { program: string; login: Pick<LoginSources, "fix" | "baseUrl"> },
  verdict: Verdict,
  acted: boolean,
): AgentOutcome["ending"] {
  if (verdict.kind === "finished" && !acted) {
    return endingOf(driver, { kind: "error", cause: `${driver.program} ended with no answer from the model.` }, acted);
  }
  if (!("cause" in verdict)) return verdict;

  const { kind, cause, retryAt } = verdict;
  if (kind === "refused" || (kind === "error" && acted)) return { kind, error: cause };
  const fixes = {
    login: driver.login.fix,
    quota: "Add credit to the model account, wait for its limit to reset, or use another login. Then try again.",
    transcript: transcriptFix,
    tools: "Check that the agent's `command` runs on the worker itself, where Kapso serves its tools. Then try again.",
    server: "Check that the program in the harness's `mcp_servers` is installed on the worker. Then try again.",
    error:
      `Check the agent's \`model\` in the config, ${driver.login.baseUrl} if it is set, and that ` +
      `\`${driver.program}\` is up to date and can reach its API from the worker. Then try again.`,
  };
  return {
    kind: "fault",
    fault: {
      kind: kind === "error" || kind === "tools" || kind === "server" ? "other" : kind,
      cause,
      fix: fixes[kind],
    },
    ...(kind === "quota" && retryAt && { retryAt }),
  };
}
