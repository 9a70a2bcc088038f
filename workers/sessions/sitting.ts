import type { Session } from "../../src/campaign/tasks.ts";
import type { Claim } from "../claim.ts";
import type { Seat } from "../floor.ts";
import type { Site } from "../site.ts";
import type { Workbench } from "../workbench.ts";
import type { Kit } from "./kit.ts";

/** One run of a session, as its tools and its gate see it. */
export interface Sitting {
  bench: Workbench;
  claim: Claim;
  session: Session;
  site: Site;
  seat: Seat;
  kit: Kit;
}
