import { z } from "zod";
import { FaultError } from "../../../lib/errors/fault.ts";
import { type Memo, Spend } from "../../../src/model/runs.ts";
import type { ConversationState, Driver } from "./driver.ts";
import { transcriptFix } from "./ending.ts";

export function memoOf({ program }: Driver, { id, totals }: ConversationState): Memo {
  return { program, id, ...totals, costUsd: totals.costUsd ?? 0 };
}

/** Both programs take an id that is not a UUID for a name, and may then silently start a new conversation. */
export function stateIn({ program }: Driver, memo: Memo): ConversationState {
  const parsed = Spend.extend({ program: z.literal(program), id: z.guid() }).safeParse(memo);
  if (parsed.success) return { id: parsed.data.id, totals: Spend.parse(parsed.data) };
  const cause = `This session is not a conversation that \`${program}\` began, so it cannot continue it.`;
  throw new FaultError({ kind: "transcript", cause, fix: transcriptFix });
}

/** The programs count from a conversation's start. One that was killed may have lost its count and begun again. */
export function spentSince(before: Spend, now: Spend): Spend {
  if (now.inputTokens < before.inputTokens) return now;
  return {
    costUsd: now.costUsd === null ? null : Math.max(0, now.costUsd - (before.costUsd ?? 0)),
    inputTokens: now.inputTokens - before.inputTokens,
    cachedTokens: Math.max(0, now.cachedTokens - before.cachedTokens),
    outputTokens: Math.max(0, now.outputTokens - before.outputTokens),
  };
}
