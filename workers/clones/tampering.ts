import { posix } from "node:path";
import { ABSENT, type Change, changesBetween, EXECUTABLE, LINK } from "./changes.ts";
import { shadowFinder } from "./shadows.ts";
import type { Tampering, Workspace } from "./workspace.ts";

/** An evaluator that the agent runs may write its results beside itself. Anything else may be code. */
const OUTPUT = /\.(txt|md|log|csv|tsv|jsonl?|png|jpe?g|svg|pdf|html)$/i;
const STEERS_TOOLS = /(^|\/)(package|[jt]sconfig[^/]*|deno|composer)\.json$|(^|\/)(node_modules|[^/]+-info)\//i;

export async function findTampering(
  vault: string,
  { seed, commit, protect }: Parameters<Workspace["tampering"]>[0],
): Promise<Tampering[]> {
  const changes = await changesBetween(vault, seed, commit);
  const roots = protect.map((path) => posix.normalize(path).replace(/\/$/, ""));
  const isProtected = (path: string): boolean => roots.some((root) => path === root || path.startsWith(`${root}/`));
  const addsFiles = changes.some(({ before }) => before.mode === ABSENT);
  const shadowed = addsFiles ? await shadowFinder(vault, seed, isProtected) : () => null;

  function offence({ path, before, after }: Change): string | null {
    const isAbove = roots.some((root) => root.startsWith(`${path}/`));
    if (isProtected(path) || isAbove) {
      if (after.mode === ABSENT) return "was removed";
      if (after.mode === LINK) return "was made a link";
      // Making the evaluator executable changes nothing that it does.
      if (before.mode !== ABSENT) return before.id === after.id && before.mode !== LINK ? null : "was changed";
      const isOutput = OUTPUT.test(path) && !STEERS_TOOLS.test(path) && after.mode !== EXECUTABLE;
      if (!isOutput || roots.includes(path)) return "was added among the protected files";
    }
    const name = before.mode === ABSENT ? shadowed(path) : null;
    return name && `would be loaded in the place of the evaluator's import of ${name}`;
  }

  return changes.flatMap((change) => {
    const what = offence(change);
    return what ? [{ path: change.path, what }] : [];
  });
}
