import { quote } from "../../../lib/errors/input-error.ts";
import { hasKnownKey } from "../../../lib/secrets/key-formats.ts";
import { looksLikeToken } from "../../../lib/secrets/looks-like-token.ts";
import { mask } from "../../../lib/secrets/mask.ts";
import { oneLine } from "../../../lib/text/clip.ts";
import { printable } from "../../../lib/text/printable.ts";
import { type Card, cardKinds, cardLimits } from "./card.ts";
import type { Scores } from "./citations.ts";
import { checkCitations } from "./citations.ts";
import type { ProposedCard } from "./proposed.ts";

export type Lesson = Omit<Card, "id">;

export interface Dropped {
  title: string;
  why: string;
}

/** Turns what a session proposed into a lesson that the record bears out and that holds no secret. */
export function vet(proposed: ProposedCard, trace: Scores, secrets: readonly string[]): Lesson | Dropped {
  const clean = (text: string): string => withoutSecrets(printable(text), secrets).trim();
  const title = oneLine(clean(proposed.title), cardLimits.title);
  const body = clean(proposed.body);
  const tags = proposed.tags.map((tag) => oneLine(clean(tag).toLowerCase(), cardLimits.tag)).filter(Boolean);
  const kind = cardKinds.find((each) => each === proposed.kind);
  const evidence = checkCitations(proposed.evidence.map(clean), trace);
  const drop = (why: string): Dropped => ({ title: title || "(no title)", why });

  if (!title || !body) return drop("it lacks a title or a lesson");
  if (!kind) return drop(`its kind is ${quote(clean(proposed.kind))}, not one of ${cardKinds.join(", ")}`);
  if (body.length > cardLimits.body) return drop(`its lesson is over the limit of ${cardLimits.body} characters`);
  if (hasKnownKey(body)) return drop("it holds a private key");
  if ("why" in evidence) return drop(evidence.why);
  if (kind === "worked" && evidence.every(({ score }) => score === null)) {
    return drop("it says that something worked, but cites no measured score");
  }
  return {
    title,
    kind,
    tags: [...new Set(tags)].slice(0, cardLimits.tags),
    evidence: evidence.slice(0, cardLimits.citations),
    body,
  };
}

/** A bank is shared and kept for good, so what only looks like a token goes too. */
function withoutSecrets(text: string, secrets: readonly string[]): string {
  return mask(text, secrets).replace(/[^\s"'`]{8,}/g, (word) => {
    return !word.endsWith("=[secret]") && looksLikeToken(word) ? "[secret]" : word;
  });
}
