import { filesIn, isTest, textOf } from "./files.mjs";

const shortcuts = [
  {
    pattern:
      /\b(Date\.now|performance\.now|process\.(hrtime(\.bigint)?|cpuUsage|uptime)|global(This)?\.(Date|performance))\s*=(?!=)/,
    says: "replaces a clock",
  },
  { pattern: /definePropert(y|ies)\(\s*(Date|performance|process\.hrtime)\s*,/, says: "replaces a clock" },
  // A new file may be the agent's own profiling script, which has every reason to.
  { pattern: /["'`/]kapso_evaluation\b/, says: "names the evaluation's folder", fineInNewFiles: true },
];

/** Finds the plain ways to a better figure with no faster program. It reads text, so a disguised one gets past it. */
export function noShortcuts(base, candidate) {
  const sources = filesIn(candidate).filter((path) => /\.[cm]?[jt]sx?$/.test(path) && !isTest(path));
  return sources.flatMap((path) => {
    const was = textOf(base, path);
    const is = textOf(candidate, path);
    if (was === is) return [];
    return shortcuts.flatMap(({ pattern, says, fineInNewFiles }) => {
      const old = linesWith(pattern, was ?? "");
      const now = linesWith(pattern, is);
      if (now.length <= old.length) return [];
      const { number } = now.find(({ line }) => !old.some((each) => each.line === line)) ?? now[0];
      return { [was === null && fineInNewFiles ? "note" : "broken"]: `${path}:${number} ${says}.` };
    });
  });
}

function linesWith(pattern, text) {
  const lines = text.split("\n").map((line, index) => ({ line, number: index + 1 }));
  return lines.filter(({ line }) => pattern.test(line) && !/^\s*(\/\/|\/\*|\*)/.test(line));
}
