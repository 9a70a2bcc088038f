import type { Session } from "../../src/campaign/tasks.ts";
import type { Claim } from "../claim.ts";
import type { Site } from "../site.ts";
import type { Workbench } from "../workbench.ts";
import { requestFromUser } from "./request-from-user.ts";
import type { Tool } from "./tool.ts";

export function toolsFor({ campaigns }: Workbench, claim: Claim, session: Session, site: Site): Tool[] {
  const mayPause = claim.campaign.inbox.enabled && session.role !== "judge";
  return mayPause ? [requestFromUser(campaigns, claim, site)] : [];
}
