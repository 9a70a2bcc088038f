import { InputError, quote } from "../../config/input-error.ts";
import { readReplyWords } from "../../src/words/reply-words.ts";
import { HubRefusal } from "../link/connection.ts";
import { withHub } from "../link/link.ts";
import { findRef, isCampaignFolder, orFromFolder } from "../link/refs.ts";
import { kapsoLine } from "../terminal/command-line.ts";
import { drive, report } from "../terminal/follow.ts";
import type { Run } from "../terminal/invocation.ts";
import { inboxText } from "../terminal/summary.ts";

export const run: Run = (invocation) => (invocation.words[0] === "reply" ? reply(invocation) : list(invocation));

const list: Run = async ({ words: [word = null, extra], flags, env, say, result }) => {
  if (extra)
    throw new InputError(`${quote(extra)} is one word too many. To answer, write: kapso inbox reply [ID] NOTE`);
  const campaign = await findRef(word);
  const asked = withHub(env, "terminal", (link) => link.call("inbox", { campaign, all: flags.all === true }));
  const items = await orFromFolder(campaign, env, asked, ({ status }) => status.requests);
  if (!flags.json) say(inboxText(items, kapsoLine(env)));
  result({ items });
  return 0;
};

const reply: Run = async (invocation) => {
  const { words, flags, env } = invocation;
  const { campaign: word, item, note } = readReplyWords(words.slice(1), isCampaignFolder);
  const given = { campaign: await findRef(word), item, note, allowSecret: flags.yes === true };
  const answered = withHub(env, "terminal", (link) => drive(invocation, link, () => link.call("answer", given)));
  return report(invocation, await answered.catch(offerYes));
};

function offerYes(error: unknown): never {
  const isSecret = error instanceof HubRefusal && error.code === "looks_like_secret";
  throw isSecret ? new InputError(`${error.message} If it is no secret, add --yes.`) : error;
}
