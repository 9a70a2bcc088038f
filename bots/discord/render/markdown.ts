/** Marks that format wherever they stand, and the colon or slash that would make a link, an invite or an emoji. */
const marks = /[\\*_~`|<>[\]@]|:(?=\/|[\w+-]+:)|(?<=discord\.gg|\/invite)\//gi;
/** Headings, small print and lists. */
const openers = /^([^\S\n]*(?:\d+(?=\.\s)|(?=[#-])))(.)/gm;

/** Markdown that shows exactly this text. */
export function escaped(text: string): string {
  return text.replace(marks, "\\$&").replace(openers, "$1\\$2");
}
