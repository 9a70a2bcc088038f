const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

export function escaped(text: string): string {
  return text.replace(/[&<>]/g, (character) => entities[character] ?? character);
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
