// A Discord message has no metadata, so a marker is appended to its text, encoded in four zero-width characters.

const digits = ["\u200b", "\u200c", "\u200d", "\u2060"];

/** Every card ends in a marker, so that an agent's text can never be read as one. */
export const noMarker = "-";

export function withMarker(text: string, marker: string): string {
  const encoded = [...Buffer.from(marker || noMarker)].flatMap((byte) =>
    [6, 4, 2, 0].map((by) => digits[(byte >> by) & 3]),
  );
  return `${text} ${encoded.join("")}`;
}

export function markerIn(text: string): string | null {
  const values = [...text.slice(text.lastIndexOf(" ") + 1)].map((character) => digits.indexOf(character));
  if (values.includes(-1)) return null;
  const bytes = values.join("").match(/.{4}/g) ?? [];
  const marker = Buffer.from(bytes.map((byte) => Number.parseInt(byte, 4))).toString();
  return marker === "" || marker === noMarker ? null : marker;
}

export function withoutMarker(text: string): string {
  return markerIn(text) === null ? text : text.slice(0, text.lastIndexOf(" "));
}
