import { fundsFor } from "../approvals/caps.ts";
import type { Campaign } from "../campaign/campaign.ts";
import { recordJob } from "../campaign/owed-jobs.ts";
import { faultOf } from "../campaign/runs.ts";
import type { Context } from "./context.ts";
import { takeTurns } from "./in-turn.ts";
import type { ConfirmHold } from "./ports.ts";

/** The jobs that touch the hub's own files. */
export interface Chores {
  seed(id: string): Promise<void>;
  tick(id: string): Promise<void>;
  /** Resolves, with the state that it wrote, once the campaign's folder has caught up with the log. */
  record(id: string): Promise<Campaign>;
}

export function openChores({ campaigns, folders, log, settings }: Context): Chores {
  const inTurn = takeTurns();
  const alone = <T>(id: string, work: (confirm: ConfirmHold) => Promise<T>): Promise<T> =>
    inTurn(id, () => log.exclusively(`folder/${id}`, work));
  return {
    async seed(id) {
      const campaign = await campaigns.get(id);
      if (campaign.seed || campaign.stop) return;
      const command = await alone(`${id}/seed`, () => folders.seed(campaign)).then(
        (seeded) => ({ type: "Start", ...seeded }) as const,
        (error: unknown) => ({ type: "Fail", fault: faultOf(error) }) as const,
      );
      await campaigns.send(id, command);
    },

    async tick(id) {
      const payer = await campaigns.get(id);
      await campaigns.send(id, (ledger) => ({ type: "Tick", funds: fundsFor(settings(), payer, ledger) }));
    },

    record: (id) =>
      alone(id, async (confirm) => {
        const campaign = await campaigns.get(id);
        await folders.record(campaign, (after) => log.read(id, after).finally(confirm));
        await log.settle(recordJob(campaign));
        return campaign;
      }),
  };
}
