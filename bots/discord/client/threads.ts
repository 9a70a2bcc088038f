import { RESTJSONErrorCodes as Code, MessageFlags, Routes, ThreadAutoArchiveDuration } from "discord.js";
import { cut, inline, orDash } from "../../cards/text.ts";
import { ChatError, type Place } from "../../conversation/chat.ts";
import type { Api } from "./api.ts";
import { hasCode, nullOn } from "./errors.ts";
import { withoutMarker } from "./marker.ts";
import { messageAt } from "./messages.ts";

const nameLimit = 100;

/** A thread is created by the first post to it, so a message without replies has none. */
export async function startThread(api: Api, { channel, thread }: Place, summary: string | undefined): Promise<void> {
  if (thread === null) return;
  const root = await messageAt(api, { channel, thread: null, id: thread });
  // A thread outlives its root, but nothing in the channel leads to it any more.
  if (!root) throw new ChatError("thread_gone", "The Discord thread's first message was deleted");
  if (root.flags & MessageFlags.HasThread) return;

  const name = cut(orDash(inline(summary ?? firstLine(root.content)).trim()), nameLimit);
  const body = { name, auto_archive_duration: ThreadAutoArchiveDuration.OneWeek };
  await api.rest.post(Routes.threads(channel, thread), { body }).catch(nullOn(Code.ThreadAlreadyCreatedForMessage));
}

/** Runs a request in a place. It reopens an archived thread, and tells a deleted thread from a deleted channel. */
export async function requestIn<T>({ rest }: Api, { channel, thread }: Place, request: () => Promise<T>): Promise<T> {
  if (thread === null) return request();
  try {
    return await request();
  } catch (error) {
    if (hasCode(error, Code.InvalidActionOnArchivedThread)) {
      const reopened = await rest
        .patch(Routes.channel(thread), { body: { archived: false } })
        .catch(nullOn(Code.ThreadLocked, Code.MissingAccess, Code.MissingPermissions));
      if (reopened) return request();
    } else if (!hasCode(error, Code.UnknownChannel)) throw error;

    await rest.get(Routes.channel(channel));
    throw new ChatError("thread_gone", "The Discord thread is locked or was deleted");
  }
}

/** The fallback for a summary that was lost in a restart. */
function firstLine(content: string): string {
  return (withoutMarker(content).split("\n")[0] ?? "").replace(/\\(.)|<@\d+>|\*\*|`/g, "$1");
}
