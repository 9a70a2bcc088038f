/** The start of a text, at most `most` characters long, never cut inside a surrogate pair. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The end of a text, which is where a program says what went wrong. */
export function clipStart(text: string, most: number): string {
  return text.length <= most ? text : `…${text.slice(1 - most).replace(/^[\udc00-\udfff]/, "")}`;
}

/** A text on one line, for a heading or a list. */
export function oneLine(text: string, most: number): string {
  return clip(text.replace(/\s+/g, " ").trim(), most);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
