import { plainReply } from "../../src/rules/inbox/replies.ts";
import { actOn } from "../../src/service/act-on.ts";
import { describeAnswer } from "../../src/views/resume-words.ts";
import { type ItemVerb, readAction, readDeckPlace } from "../cards/actions.ts";
import { saying } from "../cards/plain.ts";
import { answering, type BotContext, callerFor } from "./bot-context.ts";
import { submitBuild } from "./build.ts";
import type { Submission } from "./chat.ts";
import { deckFor } from "./deck.ts";

export async function onForm(bot: BotContext, form: Submission): Promise<Record<string, string> | null> {
  const asked = readAction(form.action);
  if (asked?.[0] !== "item") return submitBuild(bot, form);

  const [, verb, campaign, number, place] = asked;
  const text = form.values.text ?? "";
  if (!text.trim()) return { text: "This cannot be empty." };
  await answering(bot, form, async () => {
    const said = await submit(bot, form.user, verb, { campaign, number, text });
    if (place) await (form.replace ?? form.respond)(await deckFor(bot, form.user, readDeckPlace(place), { said }));
    else if (verb === "value-project") await form.respond(saying(said));
  });
  return null;
}

async function submit(
  bot: BotContext,
  user: string,
  verb: ItemVerb,
  { campaign, number, text }: { campaign: string; number: number; text: string },
): Promise<string> {
  const { service } = bot;
  const caller = callerFor(bot, user);
  if (verb === "deny") return (await actOn(service, caller, campaign, number, { act: "deny", reason: text })).said;
  if (verb === "reply") {
    const done = await service.act(caller, campaign, { ...plainReply(number, "done"), text, ifSettled: "add" });
    return describeAnswer(done);
  }
  const answered = await service.enterValue(caller, campaign, {
    item: number,
    value: text,
    forProject: verb === "value-project",
  });
  return `The value is saved. It answers ${answered.join(", ")}.`;
}
