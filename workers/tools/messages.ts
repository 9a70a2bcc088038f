import { z } from "zod";
import { mask } from "../../lib/secrets/mask.ts";
import { oneLine } from "../../lib/text/clip.ts";
import { accepted } from "../../src/service/refused.ts";
import { render } from "../prompts/render.ts";
import type { SessionContext } from "../run/session-context.ts";
import type { Tool } from "../tool-server/tool-server.ts";

const text = z.string().trim().min(1);
const Question = z.object({ question: text.max(16_000), options: z.array(text.max(500)).max(10).nullish() });
const Notice = z.object({ message: text.max(16_000) });

export function askUser({
  worker,
  claim: { campaign, run },
  environment,
}: SessionContext): Tool<z.infer<typeof Question>> {
  return {
    name: "ask_user",
    description: render("tools/ask-user"),
    input: Question,
    async call(given) {
      const question = mask(given.question, environment.secrets);
      const options = [...new Set(given.options?.map((option) => oneLine(mask(option, environment.secrets), 500)))];
      accepted(await worker.campaigns.send(campaign.id, { type: "Question", run, question, options }));
      return campaign.tools.unattended
        ? render("parts/no-answer")
        : render("tools/asked", { grace: campaign.inbox.stopGraceSeconds });
    },
  };
}

export function notifyUser({
  worker,
  claim: { campaign, run },
  environment,
}: SessionContext): Tool<z.infer<typeof Notice>> {
  return {
    name: "notify_user",
    description: render("tools/notify-user"),
    input: Notice,
    async call({ message }) {
      accepted(
        await worker.campaigns.send(campaign.id, { type: "Notify", run, message: mask(message, environment.secrets) }),
      );
      return "Sent. Carry on.";
    },
  };
}
