export interface ReplyWords {
  campaign: string | null;
  item: number | null;
  /** Null when none was given, which is not the same as an empty one. */
  note: string | null;
}

/** Reads `[CAMPAIGN] [ID] [NOTE]`, where `churn-7.1` stands for the first two. A terminal also takes a folder. */
export function readReplyWords(words: string[], isFolder: (word: string) => boolean = () => false): ReplyWords {
  const rest = [...words];
  const [, id, number] = /^([\w-]+-\d+)(?:[.#](\d+))?$/.exec(rest[0] ?? "") ?? [];
  const folder = rest[0] !== undefined && isFolder(rest[0]) ? rest[0] : null;
  const campaign = folder ?? id ?? null;
  if (campaign !== null) rest.shift();

  const item =
    (folder ? undefined : number) ?? (/^#?\d{1,9}$/.test(rest[0] ?? "") ? rest.shift()?.replace("#", "") : undefined);
  return { campaign, item: item === undefined ? null : Number(item), note: rest.length > 0 ? rest.join(" ") : null };
}
