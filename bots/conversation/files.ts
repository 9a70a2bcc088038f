import { InputError } from "../../config/input-error.ts";
import type { Item } from "../../src/inbox/items.ts";
import { ChatError, type Heard } from "./chat.ts";
import { callerFor, type Desk } from "./desk.ts";

const mostFiles = 20;

/** Puts a message's files in the campaign's `kapso_datasets/`, and returns its text with a line for each. */
export async function withFilesSaved(desk: Desk, campaign: string, item: Item | null, message: Heard): Promise<string> {
  const { files, user, text } = message;
  if (files.length > mostFiles) throw new InputError(`A message can bring ${mostFiles} files. Send an archive.`);
  const wanted =
    item?.kind === "request" && item.state === "open" && files.length === 1
      ? /^file:\s*(\S+\.\w+)$/.exec(item.key)?.[1]
      : undefined;

  const lines = [text];
  for (const file of files) {
    const upload = { name: wanted ?? file.name, size: file.size, open: () => desk.chat.download(file) };
    const name = await desk.service.addFile(callerFor(desk, user), campaign, upload).catch(explain);
    lines.push(`Added the file kapso_datasets/${name}`);
  }
  return lines.filter(Boolean).join("\n");
}

/** A download that will fail the same way again is the person's to hear of. Any other is tried again. */
function explain(error: unknown): never {
  const isFinal = error instanceof ChatError && error.kind !== "uncertain" && error.kind !== "rate_limited";
  throw isFinal ? new InputError(`The file was not saved. ${error.message}`) : error;
}
