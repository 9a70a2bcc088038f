import { stemmer } from "stemmer";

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
