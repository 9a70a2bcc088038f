/** A command's words without their quotes. Null stands for what is known only once it runs: any words at all. */
export type Words = (string | null)[];

/** What a command runs in its turn. */
interface Inside {
  passive?: boolean;
  commands?: Words[];
  /** Text that a shell will read. */
  lines?: Words;
  /** Why Kapso cannot tell. */
  doubt?: string;
}

interface Wrapper {
  /** Its options that stand alone, and those that take a value. */
  flags?: RegExp;
  valued?: RegExp;
  /** How many words come between the options and the command. */
  operands?: number;
  passive?: boolean;
}

const wrappers = new Map<string, Wrapper>(
  Object.entries({
    builtin: { passive: true },
    busybox: {},
    command: { flags: /^-p$/, passive: true },
    doas: { flags: /^-n$/, valued: /^-u/ },
    env: { flags: /^(-i?|--ignore-environment)$/, valued: /^(-[uC]|--unset|--chdir)/, passive: true },
    exec: { flags: /^-[cl]+$/, valued: /^-a/, passive: true },
    flock: { flags: /^-[sxenuo]+$/, valued: /^(-[wE]|--timeout)/, operands: 1 },
    ionice: { flags: /^-t$/, valued: /^-[cn]/, passive: true },
    nice: { flags: /^-\d+$/, valued: /^(-n|--adjustment)/, passive: true },
    nohup: { passive: true },
    setsid: { flags: /^(-[cfw]+|--fork|--wait)$/, passive: true },
    stdbuf: { valued: /^-[ioe]/, passive: true },
    sudo: { flags: /^-[AbEHknPS]+$/, valued: /^(-[ugDp]|--user|--group)/ },
    taskset: { flags: /^-[ac]+$/, operands: 1, passive: true },
    time: { flags: /^(-[pv]+|--verbose)$/, valued: /^(-f|--format)/, passive: true },
    timeout: {
      flags: /^(-v|--foreground|--preserve-status)$/,
      valued: /^(-[ks]|--kill-after|--signal)/,
      operands: 1,
      passive: true,
    },
    xargs: { flags: /^(-[0rtx]+|--null|--no-run-if-empty)$/, valued: /^(-[adEILnPs]|--max-args|--max-procs)/ },
  }),
);

/** These run what they are given in ways of their own. */
const opaque = /^(alias|chroot|chrt|csh|fish|ltrace|nsenter|parallel|runuser|script|strace|su|tcsh|unshare|watch)$/;

export function unwrap([program, ...args]: Words): Inside {
  const name = programName(program ?? "");
  const inside = insideOf(name, args);
  // `./nohup` is whatever the repository made it.
  return { ...inside, passive: inside.passive && /^((\/usr)?\/bin\/)?[^/]+$/.test(program ?? "") };
}

/** Without its folder. An assignment, which is judged like a command, stays whole. */
export function programName(program: string): string {
  return /^\w+\+?=/.test(program) ? program : program.slice(program.lastIndexOf("/") + 1);
}

function insideOf(name: string, args: Words): Inside {
  if (name === "cd" || (name === "command" && /^-[vV]$/.test(args[0] ?? ""))) return { passive: true };
  if (/^(ba|da|a|k|z)?sh$/.test(name)) return insideShell(name, args);
  if (name === "eval") return { lines: [args.includes(null) ? null : afterDashes(args).join(" ")], passive: true };
  if (name === "trap") return { lines: afterDashes(args).slice(0, 1) };
  if (name === "find") return { commands: runByFind(args) };
  if (opaque.test(name)) return { doubt: `Kapso cannot tell what \`${name}\` runs` };
  const wrapper = wrappers.get(name);
  return wrapper ? insideWrapper(name, wrapper, args) : {};
}

function insideWrapper(name: string, { flags, valued, operands = 0, passive }: Wrapper, args: Words): Inside {
  const doubt = `Kapso cannot follow the options of \`${name}\``;
  let at = 0;
  for (let option = args[at]; option?.startsWith("-") && option !== "--"; option = args[at]) {
    if (flags?.test(option)) at += 1;
    else if (valued?.test(option)) at += valued.exec(option)?.[0] === option ? 2 : 1;
    else return { doubt };
  }
  const rest = afterDashes(args.slice(at));
  const words = rest.slice(operands);
  if (words[0]?.startsWith("-")) return { doubt };
  if (name === "xargs") {
    return { commands: words.length > 0 ? [[...filledIn(words, placeholderIn(args.slice(0, at))), null]] : [] };
  }

  const start = words.findIndex((word) => !/^\w+=/.test(word ?? ""));
  const variables = (start < 0 ? words : words.slice(0, start)).map((variable) => [variable]);
  // With no command, `env` prints the keys.
  return start < 0 ? { commands: variables } : { commands: [...variables, words.slice(start)], passive };
}

function insideShell(name: string, args: Words): Inside {
  let at = 0;
  let letters = "";
  for (let option = args[at]; option && /^[-+]/.test(option); option = args[at]) {
    if (/^-[^-]/.test(option)) letters += option;
    at += /^([-+]\w*[oO]|--rcfile|--init-file)$/.test(option) ? 2 : 1;
  }
  const operand = args[at];
  if (letters.includes("c") || operand === null) return { lines: [operand ?? null], passive: true };
  const fromInput = operand === undefined || letters.includes("s") || operand.startsWith("/dev/");
  return fromInput ? { doubt: `\`${name}\` takes its commands from its input` } : {};
}

function runByFind(args: Words): Words[] {
  const commands: Words[] = [];
  let open: Words | null = null;
  for (const word of args) {
    if (open && (word === ";" || (word === "+" && open.at(-1) === "{}"))) open = null;
    else if (open) open.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word ?? "")) {
      open = [];
      commands.push(open);
    }
  }
  return commands.map((words) => filledIn(words, "{}"));
}

function placeholderIn(options: Words): string | null {
  const at = options.findIndex((option) => option?.startsWith("-I"));
  return at < 0 ? null : options[at]?.slice(2) || (options[at + 1] ?? "");
}

function filledIn(words: Words, placeholder: string | null): Words {
  return words.map((word) => (placeholder !== null && word?.includes(placeholder) ? null : word));
}

function afterDashes(args: Words): Words {
  return args[0] === "--" ? args.slice(1) : args;
}
