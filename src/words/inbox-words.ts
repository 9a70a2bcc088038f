import { InputError, quote } from "../../config/input-error.ts";
import { nearest } from "../../config/nearest.ts";
import type { ItemAct } from "../service/item-act.ts";

type Flags = Record<string, string | true>;

export type InboxWords = { campaign: string | null } & (
  | { verb: "list" }
  /** A note of null was not given, which is not the same as an empty one. */
  | { verb: "reply"; item: number | null; note: string | null; allowSecret: boolean }
  | { verb: "act"; items: number[]; act: ItemAct }
);

const acts: Record<string, (flags: Flags) => ItemAct> = {
  decline: () => ({ act: "decline" }),
  ack: () => ({ act: "ack" }),
  read: () => ({ act: "read" }),
  approve: (flags) => ({ act: "approve", forTurn: "for-turn" in flags }),
  deny: ({ reason }) => ({ act: "deny", reason: typeof reason === "string" ? reason : "" }),
  retry: (flags) => ({ act: "retry", how: flags.fresh ? "fresh" : flags["new-session"] ? "new-session" : "same" }),
  delete: (flags) => ({ act: "delete", confirmed: "yes" in flags }),
};

const campaignOrItem = /^([\w-]+-\d+)(?:[.#](\d{1,9}))?$/;
const itemNumber = /^#?(\d{1,9})$/;

/** Reads what follows `inbox`. `churn-7.1` stands for a campaign and an item, and a terminal also takes a folder. */
export function readInboxWords(
  words: string[],
  flags: Flags,
  isFolder: (word: string) => boolean = () => false,
): InboxWords {
  const verb = words[0]?.toLowerCase() ?? "";
  const act = Object.hasOwn(acts, verb) ? acts[verb] : undefined;
  if (verb !== "reply" && !act) return readListing(words);

  const rest = words.slice(1);
  const [, id, number] = isFolder(rest[0] ?? "") ? [null, rest[0]] : (campaignOrItem.exec(rest[0] ?? "") ?? []);
  if (id) rest.splice(0, 1, ...(number ? [number] : []));
  const campaign = id ?? null;
  if (act) return { verb: "act", campaign, items: readItems(rest, campaign, verb), act: act(flags) };

  // A mistyped campaign must not reach the agent as the start of the note.
  if (
    !id &&
    rest.length > 1 &&
    !itemNumber.test(rest[0] ?? "") &&
    itemNumber.test(rest[1] ?? "") &&
    !/\s/.test(rest[0] ?? "")
  ) {
    throw new InputError(
      `${quote(rest[0] ?? "")} is neither a campaign's id nor its folder. If it begins your note, put the note in quotes.`,
    );
  }
  const item = itemNumber.test(rest[0] ?? "") ? Number(rest.shift()?.replace("#", "")) : null;
  return { verb: "reply", campaign, item, note: rest.length > 0 ? rest.join(" ") : null, allowSecret: "yes" in flags };
}

function readListing([word, extra]: string[]): InboxWords {
  if (extra === undefined) return { verb: "list", campaign: campaignOrItem.exec(word ?? "")?.[1] ?? word ?? null };
  const verbs = ["reply", ...Object.keys(acts)];
  const match = nearest(word ?? "", verbs);
  throw new InputError(
    `${quote(word ?? "")} is not something to do with an item. ${match ? `Did you mean \`${match}\`?` : `Use one of: ${verbs.join(", ")}.`}`,
  );
}

function readItems(words: string[], campaign: string | null, verb: string): number[] {
  if (words.length === 0) throw new InputError(`inbox ${verb}: name an item, like churn-7.1. \`inbox\` lists them.`);
  return words.map((word) => {
    const [, id, ofId] = campaignOrItem.exec(word) ?? [];
    const number = itemNumber.exec(word)?.[1] ?? (id === campaign ? ofId : undefined);
    if (number) return Number(number);
    throw new InputError(
      `inbox ${verb}: ${quote(word)} is not an item of ${campaign ?? "a campaign"}. Give one campaign, then its items' numbers.`,
    );
  });
}
