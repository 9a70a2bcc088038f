import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import type { Card } from "./card.ts";

const maxQueryLength = 500;

/** The cards that best fit a query, best first, ranked by BM25. Longer words may be unfinished or misspelt. */
export function searchLessons<T extends Card>(cards: readonly T[], query: string, limit: number): T[] {
  const index = new MiniSearch({ fields: ["title", "tags", "body"], tokenize: termsOf });
  // Two sources may use one id, so a card goes by its position.
  index.addAll(cards.map(({ title, tags, kind, body }, id) => ({ id, title, tags: [...tags, kind].join(" "), body })));

  const hits = index.search(query.slice(0, maxQueryLength), {
    boost: { title: 3, tags: 2 },
    prefix: (term) => term.length >= 4,
    fuzzy: (term) => term.length >= 5 && 0.2,
  });
  return hits.slice(0, limit).flatMap(({ id }) => cards[id] ?? []);
}

const stopWords = new Set(
  "a an and are as at be by can do for from how i in is it its of on or so that the this to was we were what when with".split(
    " ",
  ),
);

/** The stems of a text's words. `readFileSync` counts as itself and as its three parts. */
export function termsOf(text: string): string[] {
  const words = text.match(/[\p{L}\p{M}\p{N}]{1,60}/gu) ?? [];
  return words
    .flatMap((word) => [...new Set([word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)])])
    .map((word) => word.toLowerCase())
    .filter((word) => !stopWords.has(word))
    .map(stemmer);
}
