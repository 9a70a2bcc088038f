import { StringDecoder } from "node:string_decoder";

export interface LineSplitter {
  push(chunk: string | Uint8Array): void;
  /** Delivers a last line that had no newline. */
  end(): void;
}

const maxLineLength = 64 * 1024;

/** Splits a stream at LF or CRLF in bounded memory. A line past `maxLength` characters loses its end. */
export function splitLines(onLine: (line: string, cut: boolean) => void, maxLength = maxLineLength): LineSplitter {
  const decoder = new StringDecoder("utf8");
  let line = "";

  // Two spare characters tell a line that is too long from one that fits and ends in CR.
  const add = (text: string): void => {
    line += text.slice(0, maxLength + 2 - line.length);
  };
  const deliver = (): void => {
    const whole = line.endsWith("\r") ? line.slice(0, -1) : line;
    const cut = whole.length > maxLength;
    line = "";
    onLine(cut ? whole.slice(0, maxLength).replace(/[\uD800-\uDBFF]$/, "") : whole, cut);
  };
  return {
    push(chunk) {
      const pieces = (typeof chunk === "string" ? chunk : decoder.write(chunk)).split("\n");
      for (const [index, piece] of pieces.entries()) {
        if (index > 0) deliver();
        add(piece);
      }
    },
    end() {
      add(decoder.end());
      if (line) deliver();
    },
  };
}
