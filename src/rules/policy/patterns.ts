import { posix } from "node:path";
import { programName, type Words } from "./wrappers.ts";

/** `*` stands for any text. No regular expression is built, so no pattern can make this slow. */
export function fits(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

/** A path or a URL is compared in its plain form, and a `*` in a host stays within the host. */
export function fitsTarget(pattern: string, tool: string, target: string): boolean {
  if (tool === "edit") return fits(posix.normalize(pattern), posix.normalize(target));
  if (tool !== "web" || !URL.canParse(target)) return fits(pattern, target);
  const { protocol, hostname, host, pathname, search } = new URL(target);
  const [, scheme = "*:", site = "", path = "*"] = /^(?:([^/]*:)\/\/)?([^/]*)(\/.*)?$/s.exec(pattern) ?? [];
  const named = site.includes(":") ? host : hostname.replace(/\.$/, "");
  return fits(scheme, protocol) && fits(site.toLowerCase(), named) && fits(path, pathname + search);
}

/** How a rule that allows is read: the command begins with exactly these words. */
export function beginsWith(pattern: string, words: Words): boolean {
  return wordsIn(pattern).every((wanted, at) => {
    const word = words[at];
    return wanted === "*" || (typeof word === "string" && fits(wanted, word));
  });
}

/**
 * How a rule that asks or denies is read: the program under any path, with these options in any order and these
 * arguments among its own. `guessing` lets a word that is not known yet be whatever the pattern wants.
 */
export function resembles(pattern: string, [program, ...args]: Words, guessing: boolean): boolean {
  const [wantedProgram = "", ...wanted] = wordsIn(pattern).filter((word, at) => at === 0 || word !== "*");
  if (![program ?? "", programName(program ?? "")].some((name) => fits(wantedProgram, name))) return false;

  const isSubcommand = /^[a-z][\w-]*$/i.test(wanted[0] ?? "");
  return wanted.flatMap(splitOption).every((word, at) => {
    const among = at === 0 && isSubcommand ? possibleSubcommands(args) : args;
    return among.some((arg) => (arg === null ? guessing : spellingsOf(arg).some((form) => fits(word, form))));
  });
}

/** The words up to the first that cannot be an option's value, as `x` and `push` in `git -C x push origin`. */
function possibleSubcommands(args: Words): Words {
  const isOption = (word?: string | null): boolean => /^[-+]/.test(word ?? "");
  const sure = args.findIndex((arg, at) => arg !== null && !isOption(arg) && !isOption(args[at - 1]));
  return sure < 0 ? args : args.slice(0, sure + 1);
}

/** `-rf` also counts as `-r` and as `-f`, and `--depth=1` as `--depth`. */
function spellingsOf(arg: string): string[] {
  return [arg, ...splitOption(arg), arg.replace(/^(--[^=]+)=.*/s, "$1")];
}

/** `-rf` is `-r` and `-f`. */
function splitOption(word: string): string[] {
  return /^-[a-z]{2,}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];
}

function wordsIn(pattern: string): string[] {
  return pattern.trim().split(/\s+/);
}
