import { resolve } from "node:path";
import { takeTurns } from "../../lib/async/in-turn.ts";

const turns = takeTurns();

/** Changes to one repository take turns. Between hubs, the chores' lock in Redis does that for a campaign's folder. */
export function inTurn<T>(repository: string, job: () => Promise<T>): Promise<T> {
  return turns(resolve(repository), job);
}
