const graphemes = new Intl.Segmenter();
const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Cuts between whole characters, with an ellipsis, so that the text is within the limit even once it is escaped. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit && escaped(text).length <= limit) return text;

  let end = 0;
  for (let room = limit - "…".length; ; end++) {
    room -= entities[text.charAt(end)]?.length ?? 1;
    if (room < 0) break;
  }
  const lastCharacter = graphemes.segment(text.slice(0, end + 2)).containing(end);
  return `${text.slice(0, lastCharacter?.index)}…`;
}

export function escaped(text: string): string {
  return text.replace(/[&<>]/g, (character) => entities[character] ?? character);
}

/** Marks what would hide or reorder its neighbours: control codes, direction overrides and half characters. */
export function printable(text: string): string {
  return text
    .replace(/\r\n|[\r\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

/** Slack refuses an empty text wherever it takes one. */
export function orDash(text: string): string {
  return text.trim() === "" ? "—" : text;
}

/** Mrkdwn cannot escape its formatting, quotes or emoji codes, so only text without them may go in it. */
export function isInert(text: string): boolean {
  return !/[*_~`>]|:[\w+'-]+:/.test(text);
}

export function plainText(text: string): { type: "plain_text"; text: string; emoji: false } {
  return { type: "plain_text", text, emoji: false };
}

export function mrkdwn(text: string): { type: "mrkdwn"; text: string; verbatim: true } {
  return { type: "mrkdwn", text, verbatim: true };
}
