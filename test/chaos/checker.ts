import { type Evidence, looks, type Run } from "./evidence.ts";

export const promises = {
  replies: "no reply lost or heard twice",
  live: "no session continued by two live runs",
  cards: "exactly one card left per item",
  saves: "no stale save used",
  processes: "no process left",
  finished: "every campaign finished",
};
export type Promised = keyof typeof promises;

export interface Breach {
  promise: Promised;
  campaign: string;
  what: string;
}

/** A run that wakes from a freeze has this many ticks, 10 seconds, to learn that it was taken over. */
export const maxLateTicks = 100;

/** It imports nothing of Kapso's, and reads none of its files. */
export function check(evidence: Evidence): Breach[] {
  const shown = evidence.messages.flatMap(({ text }) => looks.campaign.exec(text)?.[1] ?? []);
  const campaigns = new Set([...shown, ...evidence.runs.map(({ campaign }) => campaign)]);
  const breaches = [...campaigns].flatMap((campaign) => checkCampaign(evidence, campaign));
  const refused = evidence.refusals.map((what): Breach => ({ promise: "cards", campaign: "", what }));
  return [...breaches, ...startedTwice(evidence), ...refused];
}

function checkCampaign(evidence: Evidence, campaign: string): Breach[] {
  const runs = evidence.runs.filter((run) => run.campaign === campaign).sort((a, b) => a.epoch - b.epoch);
  const [closing] = matching(evidence, looks.closing, campaign);
  const score = Number(/\nScore\n(\d+)/.exec(closing?.input ?? "")?.[1]);
  const delivered = closing?.[2] === "goal achieved" ? runs.find((run) => run.score === score) : undefined;

  // Every campaign is one session. A second means that the first could not ask, and its runs would muddle the rest.
  if (runs.some(({ session }) => session !== runs[0].session)) {
    const answer = runs.find(({ asked }) => asked?.accepted === false)?.asked.answer;
    return [{ promise: "finished", campaign, what: `its first session came to nothing, and was told: ${answer}` }];
  }

  const found: Record<Promised, string[]> = {
    replies: lostReplies(evidence, campaign, delivered ?? runs.at(-1)),
    live: overlaps(runs),
    cards: wrongCards(evidence, campaign, runs),
    saves: staleSaves(runs, delivered),
    processes: runs.flatMap(({ epoch, processes }) => (processes > 0 ? [`run ${epoch} left ${processes}`] : [])),
    finished: delivered ? [] : [closing?.input ?? "it has no closing card"],
  };
  return Object.entries(found).flatMap(([promise, all]) => all.map((what) => ({ promise, campaign, what }) as Breach));
}

function lostReplies({ replies }: Evidence, campaign: string, last: Run | undefined): string[] {
  const heard = last ? [...last.conversation, last].flatMap((turn) => turn.heard) : [];
  return replies
    .filter((reply) => reply.campaign === campaign)
    .map(({ text }) => ({ text, times: heard.filter((each) => each === text).length }))
    .flatMap(({ text, times }) => (times === 1 ? [] : [`${text} is in the last conversation ${times} times`]));
}

function overlaps(runs: Run[]): string[] {
  return runs.flatMap((run, index) => {
    const later = runs.slice(index + 1);
    const takenOverAt = Math.min(...later.map(({ startedAt }) => startedAt));
    const late = run.ticks.filter((at) => at > takenOverAt).length;
    const wasHeeded = run.asked?.accepted && run.asked.after > takenOverAt;
    return [
      ...(late > maxLateTicks ? [`run ${run.epoch} worked for ${late / 10} s beside a later run`] : []),
      ...(wasHeeded ? [`run ${run.epoch} was allowed to ask after a later run had begun`] : []),
      ...(later[0]?.epoch === run.epoch ? [`run ${run.epoch} ran twice`] : []),
    ];
  });
}

/** A run finds all that the one before it found, and adds nothing from a run that had been passed over by then. */
function staleSaves(runs: Run[], delivered: Run | undefined): string[] {
  const pastOf = (run?: Run) => run?.conversation.map(({ epoch }) => epoch) ?? [];
  const wrong = runs.flatMap((run, index) => {
    const [past, before] = [pastOf(run), runs[index - 1]];
    const added = past.slice(pastOf(before).length);
    const isLine = pastOf(before).every((epoch, at) => past[at] === epoch) && !added.some((e) => e < before?.epoch);
    return [
      ...(isLine
        ? []
        : [`run ${run.epoch} went on from [${past}], after run ${before.epoch} from [${pastOf(before)}]`]),
      ...(`${past}` === `${run.code}` ? [] : [`run ${run.epoch} has the turns [${past}] and the code [${run.code}]`]),
    ];
  });
  const isOutdated = delivered && delivered !== runs.at(-1);
  return isOutdated ? [...wrong, `the result is from run ${delivered.epoch}, which was not the last`] : wrong;
}

function wrongCards(evidence: Evidence, campaign: string, runs: Run[]): string[] {
  const cards = (look: RegExp) => matching(evidence, look, campaign);
  const [items, headlines] = [cards(looks.item), cards(looks.headline)];
  const keys = new Set(runs.flatMap(({ asked }) => (asked?.accepted ? [asked.key] : [])));
  const replies = evidence.replies.filter((reply) => reply.campaign === campaign);
  const threads = new Set(replies.map(({ thread }) => thread));
  const receipts = evidence.messages.filter(({ thread, text }) => threads.has(thread) && looks.receipt.test(text));

  const counts: [what: string, count: number, wanted: number][] = [
    ["campaign cards", cards(looks.campaign).length, 1],
    ["closing cards", cards(looks.closing).length, Math.min(1, cards(looks.closing).length)],
    ["receipts", receipts.length, replies.length],
    ["cards that still read open", items.filter((item) => item[3] === "open").length, 0],
  ];
  for (const key of keys) {
    counts.push([`headlines for key ${key}`, headlines.filter((line) => Number(line[2]) === key).length, 1]);
    counts.push([`cards for key ${key}`, items.filter((item) => Number(item[4]) === key).length, 1]);
  }
  return counts.flatMap(([what, count, wanted]) => (count === wanted ? [] : [`${count} ${what}, not ${wanted}`]));
}

/** Each command that was typed has an objective of its own. */
function startedTwice({ messages }: Evidence): Breach[] {
  const cards = messages.map(({ text }) => looks.campaign.exec(text)).filter((card) => card !== null);
  return cards.flatMap(([, campaign, tag]): Breach[] => {
    const [, first] = cards.find((card) => card[2] === tag) as RegExpExecArray;
    return first === campaign ? [] : [{ promise: "cards", campaign, what: `one command started it and ${first}` }];
  });
}

function matching({ messages }: Evidence, look: RegExp, campaign: string): RegExpExecArray[] {
  return messages.map(({ text }) => look.exec(text)).filter((match) => match?.[1] === campaign);
}
