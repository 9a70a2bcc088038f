/** The text of the last complete `<name>…</name>`. An agent may have quoted its instructions before that. */
export function readTag(text: string, name: string): string | null {
  const open = `<${name}>`;
  const close = `</${name}>`;
  const lastClose = text.lastIndexOf(close);
  const start = lastClose < 0 ? -1 : text.lastIndexOf(open, lastClose);
  if (start < 0) return null;
  return text.slice(start + open.length, text.indexOf(close, start)).trim();
}
