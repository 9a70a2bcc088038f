import { posix } from "node:path";

const shellWord = />+|(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()`])+/g;

/** The source files that a shell command names. It follows `cd` and `python -m`, and skips what `>` writes. */
export function namedFiles(command: string, sourceFiles: string[], workdir = "."): string[] {
  const known = new Set(sourceFiles);
  return [...new Set(candidates(command, workdir))].filter((path) => known.has(path));
}

export function unquote(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3");
}

/** What `python -m` may run for a module's name. */
export function moduleFiles(name: string): string[] {
  return [".py", "/__main__.py"].map((ending) => name.replaceAll(".", "/") + ending);
}

function* candidates(command: string, workdir: string): Generator<string> {
  let folder = workdir;
  let previous = "";
  for (const [raw] of command.matchAll(shellWord)) {
    const word = unquote(raw);
    if (previous === "cd") folder = posix.join(folder, word);
    else if (!previous.startsWith(">")) {
      // A `cd` may have been in a subshell, so the first folder stays in the running.
      for (const name of readings(word, previous)) yield* [posix.join(folder, name), posix.join(workdir, name)];
    }
    if (/^-[a-z]*c$/.test(previous) && word !== raw) yield* candidates(word, workdir);
    previous = word;
  }
}

function readings(word: string, previous: string): string[] {
  if (previous === "-m") return [word, ...moduleFiles(word)];
  // `--labels=data/y.csv` and pytest's `test_speed.py::test_sort`.
  return [word, ...word.split(/=|::/)]
    .filter((name) => !name.startsWith("/"))
    .map((name) => name.replace(/^\$\{?PWD\}?\//, ""));
}
