import { readChatCommand } from "../../../src/commands/chat-command.ts";
import { commands } from "../../../src/commands/commands.ts";
import type { Json } from "./guild.ts";

/**
 * The options that a person would fill in, in place of typing this line. Words go to the arguments in order, passing
 * over any that they do not suit, and the last takes the rest. What Discord's client would not send is an error.
 */
export function fillIn(registered: Json, typed: string): Json {
  const { command, words, flags } = readChatCommand(typed);
  const offered: Json[] | undefined = registered?.options.find(({ name }: Json) => name === command)?.options;
  if (!offered) throw new Error(`Discord offers no /kapso ${command}`);

  const notation = commands.find(({ name }) => name === command).arguments.match(/\S+/g) ?? [];
  const values: Record<string, string | true> = {};
  for (const [name, given] of Object.entries(flags)) {
    for (const value of [given].flat()) {
      const hasOption = offered.some((option) => option.name === name) && !(name in values);
      if (hasOption || !offered.some((option) => option.name === "more")) values[name] = value;
      else values.more = `${values.more ?? ""} --${name} "${value}"`;
    }
  }
  const rest = [...words];
  for (const [index, argument] of notation.entries()) {
    if (rest.length === 0) break;
    const option = offered.find(({ name }) => name === argument.replace(/\W/g, "")) ?? offered[index];
    const isLast = index === notation.length - 1;
    if (!isLast && !suits(option, rest[0])) continue;
    if (option.name in values) throw new Error(`Discord takes ${option.name} only once`);
    const ids = option.name === "id" ? rest.findIndex((word) => !suits(option, word)) : 1;
    const taken = rest.splice(0, isLast || ids < 0 ? rest.length : ids).join(" ");
    values[option.name] = option.choices ? taken.toLowerCase() : taken;
  }
  if (rest.length > 0) throw new Error(`/kapso ${command} has no option for "${rest.join(" ")}"`);

  const missing = offered.find(({ name, required }) => required && !(name in values));
  if (missing) throw new Error(`Discord requires ${missing.name}`);
  const options = Object.entries(values).map(([name, value]) => {
    const option = offered.find((each) => each.name === name);
    if (!option || (option.type === 5) !== (value === true)) throw new Error(`/kapso ${command} has no such ${name}`);
    if (option.choices && !suits(option, String(value))) throw new Error(`${value} is not a choice of ${name}`);
    return { name, type: option.type, value };
  });
  return { type: 1, name: command, options };
}

function suits({ name, choices }: Json, word: string): boolean {
  if (choices) return choices.some(({ value }: Json) => value === word.toLowerCase());
  if (name === "campaign") return /-\d+([.#]\d+)?$/.test(word);
  return name !== "id" || /^#?\d+$/.test(word);
}
