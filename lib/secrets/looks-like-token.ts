import { hasKnownKey, urlPasswords } from "./key-formats.ts";
import { isPath, isPlainValue, isSecretName } from "./names.ts";

const assignment = /(?<![\w-])(?=([\w-]{1,80})["']?[ \t]{0,3}([=:])[ \t]{0,3}["'`“]?([^\s"'`”&,;]{1,200}))/g;
const uuid = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;

/** Whether a text seems to hold a credential. Commit hashes, UUIDs, URLs, paths and names do not. */
export function looksLikeToken(text: string): boolean {
  return (
    hasKnownKey(text) ||
    urlPasswords(text).some((password) => !/^(\$\{?[A-Z_]+\}?|<.*>|\*+|password|pass)$/.test(password)) ||
    /\bBearer (?=[\w.~+/-]{0,40}\d)[\w.~+/-]{16}/.test(text) ||
    assignsSecret(text) ||
    text.split(/[\s"'`“”‘’<>()[\]{},;|]+/).some(hasRandomString)
  );
}

function assignsSecret(text: string): boolean {
  for (const [, name = "", sign, written = ""] of text.matchAll(assignment)) {
    const value = written.replace(/[.)]$/, "");
    if (!isSecretName(name) || value.length < 6 || isPlainValue(value) || isReference(value)) continue;
    // A colon is also prose, as in "the key: added yesterday", so there the value must not be a word or a date.
    if (sign === "=" || (/\d/.test(value) && /[a-z]/i.test(value))) return true;
  }
  return false;
}

/** Says where the secret is: `OPENAI_API_KEY`, `env:HF_TOKEN`, `process.env.KEY`, a link. */
function isReference(value: string): boolean {
  return /^(env:)?[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|^(process\.env|os\.environ|os\.getenv)|^\w+:\/\//.test(value);
}

function hasRandomString(word: string): boolean {
  if (word.length < 20 || word.includes("://") || /^(www\.|[\w.-]{1,60}\.(com|org|net|io|dev|ai|co)[/:])/.test(word)) {
    return false;
  }
  if (isPath(word.replace(/^\w{1,80}=/, "").replace(/[.:!?]$/, "")) || /^(sha\d+|md5)[:=-]/i.test(word)) return false;
  return word
    .replace(uuid, " ")
    .split(/[^\w+/-]+/)
    .some(isRandom);
}

function isRandom(string: string): boolean {
  const runs = string.split(/[_+/-]/);
  const longest = runs.reduce((best, run) => (run.length > best.length ? run : best));
  // Git's hashes have 40 or 64 digits, and are abbreviated to far fewer than 32.
  if (/^[0-9a-f]+$/i.test(longest)) {
    return /[a-f]/i.test(longest) && longest.length >= 32 && ![40, 64].includes(longest.length);
  }

  // Model and branch names are short runs between separators. Base64 has separators too, but far apart.
  const unbroken = longest.length >= 20;
  if (!unbroken && (string.length < 24 || longest.length < 12 || !/[a-z][A-Z]/.test(string))) return false;
  return wordShare(unbroken ? longest : runs.join("")) < 0.6;
}

/** How much of a string is in pieces that could be words: nearly all of `getUserTokenV2`, little of a key. */
function wordShare(string: string): number {
  const pieces = string.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const mixedCase = /[a-z]/.test(string) && /[A-Z]/.test(string);
  const words = pieces.filter(
    (piece) =>
      /^\d{4,}$/.test(piece) ||
      (piece.length >= (mixedCase ? 3 : 4) &&
        /[aeiouy]/i.test(piece) &&
        !/[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]/i.test(piece)),
  );
  return words.join("").length / string.length;
}
