import { InputError } from "../../lib/errors/input-error.ts";
import type { Item } from "../../src/model/items.ts";
import { type BotContext, callerFor } from "./bot-context.ts";
import { ChatError, type IncomingMessage } from "./chat.ts";

const maxFiles = 20;

/** Puts a message's files in the campaign's `kapso_datasets/`, and returns its text with a line for each. */
export async function withFilesSaved(
  bot: BotContext,
  campaign: string,
  item: Item | null,
  message: IncomingMessage,
): Promise<string> {
  const { files, user, text } = message;
  if (files.length > maxFiles) throw new InputError(`A message can bring ${maxFiles} files. Send an archive.`);
  const wanted = files.length === 1 ? fileAskedFor(item) : undefined;

  const lines = [text];
  for (const file of files) {
    const upload = { name: wanted ?? file.name, size: file.size, open: () => bot.chat.download(file) };
    const name = await bot.service.addFile(callerFor(bot, user), campaign, upload).catch(explain);
    lines.push(`Added the file kapso_datasets/${name}`);
  }
  return lines.filter(Boolean).join("\n");
}

/** The name in an open request such as `file:labels.csv`. */
function fileAskedFor(item: Item | null): string | undefined {
  if (item?.kind !== "request" || item.state !== "open") return undefined;
  return /^file:\s*(\S+\.\w+)$/.exec(item.key)?.[1];
}

/** A download that will fail the same way again is reported to the person. Any other is retried. */
function explain(error: unknown): never {
  const isFinal = error instanceof ChatError && error.isFinal;
  throw isFinal ? new InputError(`The file was not saved. ${error.message}`) : error;
}
