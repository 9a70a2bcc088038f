import { InputError, quote } from "../../lib/errors/input-error.ts";
import { matchAt } from "../../lib/files/match-at.ts";

export interface Word {
  /** Without the quotes around it. */
  text: string;
  /** As it was typed. */
  typed: string;
  quoted: boolean;
}

// Phones and chat clients curl quotes, not always the right way round. A quote counts only at the edges of a word,
// so the apostrophe in `don't` is text.
const quotedForms = [
  /"(.*?)"(?=[.,;:!?)]*(?:\s|$))/sy,
  /[“”„«"](.*?)[”“»"](?=[.,;:!?)]*(?:\s|$))/sy,
  /['‘’‚]((?:(?!\s[-—–]{1,2}[a-z]+\s['‘]).)*?)['’‘](?=\s|$)/sy,
  /`(.*?)`(?=\s|$)/sy,
];

// A word, or a flag up to its `=`, since a quote may open there.
const bareForm = /(?:--|[—–])[a-z-]+=(?=["“”„«'‘’‚`])|\S+/iy;

/** Splits a line of chat into words. This is no shell: nothing is expanded, and a backslash is text. */
export function splitWords(line: string): Word[] {
  const text = line.replace(/[\u200b\u2060\ufeff]/g, "").replace(/[^\S\n]/g, " ");
  const words: Word[] = [];
  for (let start = 0; start < text.length; start++) {
    if (/\s/.test(text.charAt(start))) continue;
    const word = quotedAt(text, start) ?? bareAt(text, start);
    words.push(word);
    start += word.typed.length - 1;
  }
  return words;
}

function quotedAt(text: string, start: number): Word | null {
  for (const form of quotedForms) {
    const [whole, inside] = matchAt(form, text, start) ?? [];
    if (whole === undefined || inside === undefined) continue;
    // Punctuation after the closing quote makes it a quotation in a sentence, which keeps its quotes.
    const tail = matchAt(/\S*/y, text, start + whole.length)?.[0] ?? "";
    return { text: tail ? whole + tail : inside, typed: whole + tail, quoted: true };
  }
  return null;
}

function bareAt(text: string, start: number): Word {
  const typed = matchAt(bareForm, text, start)?.[0] ?? text.slice(start);
  if (/^["“„][^"“”]*$/.test(text.slice(start))) {
    throw new InputError(`The quote at ${quote(text.slice(start))} is never closed. Add the closing quote.`);
  }
  return { text: typed, typed, quoted: false };
}
