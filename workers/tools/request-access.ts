import { z } from "zod";
import type { AccessSet } from "../../config/settings.ts";
import { mask } from "../../lib/secrets/mask.ts";
import { grantable } from "../../src/rules/approvals/access.ts";
import { accepted } from "../../src/service/refused.ts";
import { render } from "../prompts/render.ts";
import type { SessionContext } from "../run/session-context.ts";
import type { Tool } from "../tool-server/tool-server.ts";

const Input = z.object({ name: z.string().trim().max(200), reason: z.string().trim().min(1).max(4000) });

export function requestAccess({
  worker,
  claim: { campaign, run },
  environment,
}: SessionContext): Tool<z.infer<typeof Input>> {
  return {
    name: "request_access",
    description: render("tools/request-access", { sets: grantable(worker.settings(), campaign) }),
    input: Input,
    async call({ name, reason }) {
      const sets = grantable(worker.settings(), campaign);
      const set = sets.find((each) => each.name.toLowerCase() === name.toLowerCase());
      if (!set) throw new Error(`That cannot be granted. These can: ${sets.map((each) => each.name).join(", ")}.`);
      const asking = {
        type: "AskAccess",
        run,
        name: set.name,
        why: mask(reason, environment.secrets),
        grants: describe(set),
      } as const;
      accepted(await worker.campaigns.send(campaign.id, asking));
      return render("tools/asked", { grace: campaign.inbox.stopGraceSeconds });
    },
  };
}

function describe({ description, envFile, mounts }: AccessSet): string {
  const parts = [envFile && `the variables in ${envFile}`, ...mounts.map((mount) => `${mount}, read-only`)];
  return [description, parts.filter(Boolean).join("; ")].filter(Boolean).join("\n") || "nothing";
}
