import { looksLikeToken } from "../../../lib/secrets/looks-like-token.ts";
import { rulesOf } from "../../items/kinds.ts";
import type { Campaign } from "../../model/campaign.ts";
import { type Refusal, refuse } from "../../model/decision.ts";
import type { Item } from "../../model/items.ts";

const maxReplyLength = 16_000;

/** Why a person's text cannot be kept, or null when it can. */
export function checkText(text: string, allowSecret: boolean): { refusal: Refusal } | null {
  if (text.length > maxReplyLength) {
    return refuse(
      "too_long",
      `A reply can hold ${maxReplyLength} characters and this one has ${text.length}, so it was not kept. ` +
        "Put the long part in a file under the campaign's kapso_datasets/ and name the file in your reply.",
    );
  }
  if (allowSecret || !looksLikeToken(text)) return null;
  return refuse(
    "looks_like_secret",
    "That reply looks like it holds a token, so it was stored nowhere: replies are kept and passed on as plain text. " +
      "Delete it where you typed it and rotate the token. Put the new value in the env file, then reply without it. " +
      "If it is no secret, send it with `inbox reply` and `--yes`.",
  );
}

export function noSuchItem({ id }: Campaign, number: number): { refusal: Refusal } {
  return refuse("not_found", `${id} has no item #${number}.`);
}

export function wrongKind({ id }: Campaign, { number, kind }: Item, action: string): { refusal: Refusal } {
  return refuse(
    "wrong_kind",
    `${id} #${number} cannot be ${action}. Its kind is ${kind}, which takes ${rulesOf({ kind }).takes}.`,
  );
}

/** Names who settled the item, for someone who tries to settle it again. */
export function alreadySettled({ id }: Campaign, { number, state, settledBy }: Item): { refusal: Refusal } {
  if (state === "expired" || state === "open") {
    return refuse("already_settled", `Time ran out for ${id} #${number}, which means no.`);
  }
  return refuse("already_settled", `${id} #${number} was already ${state}${settledBy ? ` by ${settledBy.name}` : ""}.`);
}
