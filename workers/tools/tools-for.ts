import { grantable } from "../../src/approvals/access.ts";
import type { Sitting } from "../sessions/sitting.ts";
import { changeEvaluator } from "./change-evaluator.ts";
import { lessonTools } from "./lessons.ts";
import { askUser, notifyUser } from "./messages.ts";
import { requestAccess } from "./request-access.ts";
import { requestFromUser } from "./request-from-user.ts";
import { runEvaluation } from "./run-evaluation.ts";
import type { Tool } from "./tool.ts";

export function toolsFor(sitting: Sitting): Tool[] {
  const { bench, claim, session } = sitting;
  const { inbox, tools, brief } = claim.campaign;
  const mayPause = inbox.enabled && session.role !== "judge";
  const implementing = session.role === "implement";
  const offered: (Tool | false)[] = [
    mayPause && requestFromUser(sitting),
    mayPause && tools.askUser && askUser(sitting),
    mayPause && grantable(bench.settings(), claim.campaign).length > 0 && requestAccess(sitting),
    tools.notifyUser && notifyUser(sitting),
    // A candidate that costs money to run is run once, by Kapso, after it has been priced.
    implementing && !brief.cost && runEvaluation(sitting),
    // Another lane would be measured by an evaluator that it never saw.
    implementing && mayPause && !tools.unattended && brief.search.lanes === 1 && changeEvaluator(sitting),
    ...lessonTools(sitting),
  ];
  return offered.filter((tool) => tool !== false);
}
