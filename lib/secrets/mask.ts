import { urlPasswords } from "./key-formats.ts";
import { looksLikeToken } from "./looks-like-token.ts";
import { isPlainValue, isSecretName } from "./names.ts";

const replacement = "[secret]";

/** A piece of a secret that is shorter than this would also match innocent text. */
const minPiece = 8;

/** Replaces every secret in a text, also where a program has escaped or encoded it. */
export function mask(text: string, secrets: readonly string[]): string {
  const spans: [start: number, end: number][] = [];
  for (const form of new Set(secrets.flatMap(formsOf))) {
    for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
      spans.push([start, start + form.length]);
    }
  }

  // All are found before any is masked, or masking one secret could break the match of another that overlaps it.
  let masked = "";
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + replacement;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** The values of an env file that are secret, by their name or their look. */
export function secretValues(env: Record<string, string>): string[] {
  const secrets = Object.entries(env).flatMap(([name, written]) => {
    const value = written.trim();
    const secret = looksLikeToken(value) || (isSecretName(name) && !isPlainValue(value));
    const passwords = urlPasswords(value).flatMap((password) => [password, percentDecoded(password)]);
    return secret ? [value, ...passwords.filter((password) => !isPlainValue(password))] : [];
  });
  return [...new Set(secrets)];
}

function formsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const bytes = Buffer.from(secret);
  const inUrl = encodeURIComponent(bytes.toString());
  const strictlyInUrl = inUrl.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  const lines = secret.split(/\r?\n|\\n/).map((line) => line.trim());
  const pieces = [...lines.filter((line) => !line.startsWith("-----")), ...base64Forms(bytes)];
  return [
    secret,
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    inUrl,
    strictlyInUrl,
    strictlyInUrl.replaceAll("%20", "+"),
    strictlyInUrl.replaceAll("%2F", "/"),
    new URLSearchParams({ "": secret }).toString().slice(1),
    ...pieces.filter((piece) => piece.length >= minPiece),
  ].filter(Boolean);
}

/** Inside longer data, as in `user:password`, a secret encodes in one of three ways, by where it starts. */
function base64Forms(bytes: Buffer): string[] {
  const whole = bytes.toString("base64");
  const inside = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString("base64")
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  const wrappedLines = inside[0]?.match(/.{1,76}/g) ?? [];
  return [whole, ...inside, ...wrappedLines].flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")]);
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
