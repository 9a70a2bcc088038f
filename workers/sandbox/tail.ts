export interface Tail {
  push(chunk: string | Uint8Array): void;
  text(): string;
}

const maxTailBytes = 64 * 1024;

/** Keeps the last `maxBytes` of a UTF-8 stream, in twice that much memory. */
export function keepTail(maxBytes = maxTailBytes): Tail {
  const kept = Buffer.alloc(2 * maxBytes);
  let length = 0;
  return {
    push(chunk) {
      const whole = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
      const bytes = whole.subarray(Math.max(0, whole.length - maxBytes));
      if (length + bytes.length > kept.length) length = kept.copy(kept, 0, length - maxBytes, length);
      kept.set(bytes, length);
      length += bytes.length;
    },
    text() {
      let start = Math.max(0, length - maxBytes);
      while (start < length && isInsideCharacter(kept.readUInt8(start))) start += 1;
      return kept.toString("utf8", start, length);
    },
  };
}

function isInsideCharacter(byte: number): boolean {
  return byte >> 6 === 0b10;
}
