import { type Card, cardLimits, cardText } from "./card.ts";
import type { Scores } from "./citations.ts";
import { sameCitation } from "./citations.ts";
import type { ProposedCard } from "./proposed.ts";
import { termsOf } from "./search.ts";
import { type Dropped, type Lesson, vet } from "./vet.ts";

export interface Distilled {
  /** The new and the changed cards, by their path in the bank. */
  files: Record<string, string>;
  dropped: Dropped[];
}

const maxProposed = 30;

/** The share of their words that two cards must have in common to be one lesson. */
const alike = 0.6;

/** Decides what a campaign adds to a bank. */
export function distil(
  proposed: readonly ProposedCard[],
  trace: Scores,
  existing: readonly Card[],
  secrets: readonly string[],
): Distilled {
  const bank = new Map(existing.map((card) => [card.id, card]));
  const banked = existing.flatMap(({ evidence }) => evidence).filter(({ campaign }) => campaign === trace.campaign);
  const files: Distilled["files"] = {};
  const dropped: Dropped[] = [];

  for (const [index, each] of proposed.entries()) {
    const lesson = vet(each, trace, secrets);
    if ("why" in lesson) {
      dropped.push(lesson);
    } else if (index >= maxProposed) {
      dropped.push({ title: lesson.title, why: `a campaign adds ${maxProposed} cards at most` });
    } else if (lesson.evidence.every((cited) => banked.some((known) => sameCitation(known, cited)))) {
      // A second session words things differently, so only the evidence can tell that this is nothing new.
      dropped.push({ title: lesson.title, why: "the bank has already learned from these experiments" });
    } else {
      const twin = twinOf(lesson, [...bank.values()]);
      const card = twin ? merge(twin, lesson) : { ...lesson, id: freeId(lesson, bank) };
      bank.set(card.id, card);
      files[`${card.id}.md`] = cardText(card);
    }
  }
  return { files, dropped };
}

/** Only within one kind: that an idea worked and that it failed take nearly the same words to say. */
function twinOf(lesson: Lesson, cards: Card[]): Card | undefined {
  const wordsOf = ({ title, body }: Lesson): Set<string> => new Set(termsOf(`${title} ${body}`));
  const words = wordsOf(lesson);
  return cards.find((card) => {
    if (card.kind !== lesson.kind) return false;
    const theirs = wordsOf(card);
    const shared = [...words].filter((word) => theirs.has(word)).length;
    const sameTitle = card.title.toLowerCase() === lesson.title.toLowerCase();
    return sameTitle || shared / (words.size + theirs.size - shared) >= alike;
  });
}

/** The older card keeps its words, which a person may have edited, and gains the evidence. */
function merge(card: Card, { tags, evidence }: Lesson): Card {
  const fresh = evidence.filter((cited) => !card.evidence.some((known) => sameCitation(known, cited)));
  return {
    ...card,
    tags: [...new Set([...card.tags, ...tags])].slice(0, cardLimits.tags),
    evidence: [...card.evidence, ...fresh].slice(-cardLimits.citations),
  };
}

function freeId({ kind, title }: Lesson, bank: Map<string, Card>): string {
  const words = title.toLowerCase().match(/[a-z0-9]{1,24}/g) ?? [];
  const stem = [kind, ...words.slice(0, 7)].join("-");
  let id = stem;
  for (let count = 2; bank.has(id); count++) id = `${stem}-${count}`;
  return id;
}
