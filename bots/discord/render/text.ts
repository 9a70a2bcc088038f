const graphemes = new Intl.Segmenter();

/** Marks that format wherever they stand, and the colon or slash that would make a link, an invite or an emoji. */
const marks = /[\\*_~`|<>[\]@]|:(?=\/|[\w+-]+:)|(?<=discord\.gg|\/invite)\//gi;
/** Headings, small print and lists. */
const openers = /^([^\S\n]*(?:\d+(?=\.\s)|(?=[#-])))(.)/gm;

/** Markdown that shows exactly this text. */
export function escaped(text: string): string {
  return text.replace(marks, "\\$&").replace(openers, "$1\\$2");
}

/** Cuts between whole characters, with an ellipsis, so that the text is within the limit once it is written out. */
export function cut(text: string, limit: number, write: (text: string) => string = String): string {
  if (text.length <= limit && write(text).length <= limit) return write(text);

  const characters = graphemes.segment(text.slice(0, Math.max(limit, 0) + 2));
  const upTo = (end: number): string => write(`${text.slice(0, characters.containing(end)?.index ?? 0)}…`);
  let [low, high] = [0, Math.min(limit, text.length) - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (upTo(middle).length <= limit) low = middle;
    else high = middle - 1;
  }
  return upTo(low);
}

/** Marks what would hide or reorder its neighbours: control codes, direction overrides and half characters. */
export function printable(text: string): string {
  return text
    .replace(/\r\n|[\r\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function inline(text: string): string {
  return printable(text).replaceAll("\n", " ");
}

/** Discord refuses a blank text wherever it takes one. */
export function orDash(text: string): string {
  return text.trim() === "" ? "—" : text;
}
