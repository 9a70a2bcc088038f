import { type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word, type WordPart } from "unbash";
import type { ToolCall } from "./tool-call.ts";
import { unwrap, type Words } from "./wrappers.ts";

/** One thing that a call does, which the rules judge by itself. */
export type Step =
  /** A `passive` command, such as `nohup` or `cd`, does nothing of its own, so it needs no rule to allow it. */
  | { kind: "command"; tool: "shell"; words: Words; passive: boolean }
  /** A path, a URL or a tool's input. Null when it is known only once the line runs. */
  | { kind: "target"; tool: string; target: string | null }
  | { kind: "unreadable"; tool: "shell"; why: string };

const limits = { length: 100_000, wrappers: 12 };

export function stepsOf({ tool, command }: ToolCall): Step[] {
  if (tool === "edit") return [{ kind: "target", tool, target: command.split("\n", 1)[0] ?? "" }];
  if (tool !== "shell") return [{ kind: "target", tool, target: command }];
  if (command.length > limits.length) return [unreadable(`it is over ${limits.length} characters long`)];
  const steps = stepsOfLine(command, 0);
  return steps.length > 0 ? steps : [{ kind: "command", tool, words: [""], passive: false }];
}

function stepsOfLine(line: string, depth: number): Step[] {
  const steps: Step[] = [];
  function visit(node: SyntaxNode): void {
    for (const step of stepsOfNode(node, depth)) steps.push(step);
    forEachChild(node, visit);
  }
  try {
    visit(parse(line));
  } catch {
    // The stack gives out on a long enough chain of operators.
    steps.push(unreadable("it is nested too deeply"));
  }
  return steps;
}

function stepsOfNode(node: SyntaxNode, depth: number): Step[] {
  switch (node.type) {
    case "Script":
      return (node.errors ?? []).slice(0, 1).map(({ message }) => unreadable(message));
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      return node.script ? [] : [unreadable("a substitution could not be read")];
    case "Command":
      return stepsOfCommand(wordsOf(node), depth);
    // A variable such as PATH changes what an allowed command does.
    case "Assignment":
      return stepsOfCommand([node.text], depth);
    case "Redirect":
      return writtenBy(node);
    default:
      return [];
  }
}

function stepsOfCommand(words: Words, depth: number): Step[] {
  if (words.length === 0) return [];
  if (words[0] === null) return [unreadable("a program's name is known only once it runs")];
  if (depth > limits.wrappers) return [unreadable("it is nested too deeply")];
  const { passive = false, commands = [], lines = [], doubt } = unwrap(words);
  return [
    { kind: "command", tool: "shell", words, passive },
    ...commands.flatMap((inner) => stepsOfCommand(inner, depth + 1)),
    ...lines.flatMap((line) =>
      line === null
        ? unreadable(`what \`${words[0]}\` is given is known only once it runs`)
        : stepsOfLine(line, depth + 1),
    ),
    ...(doubt ? [unreadable(doubt)] : []),
  ];
}

function wordsOf({ name, args }: Command): Words {
  if (!name) return [];
  const isPattern = name.parts?.some(({ type }) => type === "Glob");
  return [isPattern ? null : textOf(name), ...args.map((arg) => (arg.type === "Word" ? textOf(arg) : arg.text))];
}

function textOf({ value, parts = [] }: Word): string | null {
  return parts.every(isFixed) ? value : null;
}

function isFixed(part: WordPart): boolean {
  if (part.type === "DoubleQuoted" || (part.type === "Glob" && part.parts)) return part.parts?.every(isFixed) ?? true;
  return ["Literal", "SingleQuoted", "AnsiCQuoted", "Glob"].includes(part.type);
}

function writtenBy({ operator, target: word }: Redirect): Step[] {
  const target = word ? textOf(word) : null;
  const noFile = operator === ">&" ? /^(\d+|-)$/ : /^\/dev\/(null|stdout|stderr)$/;
  return !operator.includes(">") || noFile.test(target ?? "") ? [] : [{ kind: "target", tool: "edit", target }];
}

function unreadable(why: string): Step {
  return { kind: "unreadable", tool: "shell", why };
}
