import { dirname } from "node:path";
import { z } from "zod";
import { mask } from "../../lib/secrets/mask.ts";
import { oneLine } from "../../lib/text/clip.ts";
import type { Need } from "../../src/items/request.ts";
import type { Campaign } from "../../src/model/campaign.ts";
import { lastRequestFor } from "../../src/rules/inbox/requests.ts";
import { accepted } from "../../src/service/refused.ts";
import { datasetsOf, envFileOf } from "../../src/views/places.ts";
import { render } from "../prompts/render.ts";
import type { RunEnvironment } from "../run/run-environment.ts";
import type { SessionContext } from "../run/session-context.ts";
import type { Tool } from "../tool-server/tool-server.ts";

const text = z.string().trim().min(1).max(16_000);

const Input = z.object({
  requests: z
    .array(
      z.object({
        key: text.max(400).describe("What is missing: `env:NAME`, `file:NAME`, or `access:` and a few words."),
        hit: text.describe("The error, as you reproduced it."),
        tried: text.describe("What you have already excluded."),
        fix: text.describe("Where the person puts it. A place that lasts, never your working folder."),
        next_steps: text.describe("What you will do once you have it. You are reminded of this on your return."),
      }),
    )
    .min(1)
    .max(10),
});
type Input = z.infer<typeof Input>;

export function requestFromUser({
  worker: { campaigns },
  claim: { campaign, run },
  environment,
}: SessionContext): Tool<Input> {
  return {
    name: "request_from_user",
    description: render("tools/request-from-user"),
    input: Input,

    async call({ requests }) {
      const needs = requests.map((request) => needFrom(request, environment.secrets));
      for (const need of needs) checkFix(need, campaign, environment);
      const after = accepted(await campaigns.send(campaign.id, { type: "Ask", run, needs })).campaign;

      const isUnavailable = ({ key }: Need): boolean => lastRequestFor(after, key)?.state === "declined";
      const keys = (some: Need[]): string => some.map(({ key }) => key).join(", ");
      return render("tools/requested", {
        asked: keys(needs.filter((need) => !isUnavailable(need))),
        unavailable: keys(needs.filter(isUnavailable)),
        grace: campaign.inbox.stopGraceSeconds,
      });
    },
  };
}

function needFrom({ key, hit, tried, fix, next_steps }: Input["requests"][number], secrets: string[]): Need {
  const masked = (value: string): string => mask(value, secrets);
  return {
    key: oneLine(masked(key), 400),
    hit: masked(hit),
    tried: masked(tried),
    fix: masked(fix),
    nextSteps: masked(next_steps),
  };
}

/** Whatever a person put in the run's folder would be deleted with it. */
function checkFix({ key, fix }: Need, campaign: Campaign, { workspace }: RunEnvironment): void {
  if (!fix.includes(dirname(workspace.clone))) return;
  throw new Error(
    `Nothing was asked: the fix for ${key} points into your working folder, which is deleted when you stop. ` +
      `Variables go in ${envFileOf(campaign)} and files in ${datasetsOf(campaign.folder)}/. Call again with that.`,
  );
}
