import { DATASETS } from "../../src/code/never-committed.ts";
import { readable, splitList } from "./git.ts";
import type { Stage } from "./stage.ts";

/** How the clone's files stand against the stage's index. Names are raw. */
export interface Survey {
  /** What may have changed or gone, what no rule ignores, and what is always kept. A nested repository ends in `/`. */
  changed: string[];
  /** What only the agent's own index holds, as after `git add --force`. The agent can write any name there. */
  forced: string[];
  /** What a sparse checkout leaves out of the clone, which is no deletion. */
  skipped: Set<string>;
  /** The clone's pre-commit hook, if it has one that can run. */
  hook: string | null;
}

/** Kept even where ignore rules cover them. */
const ALWAYS_KEPT = ["PLAN.md", "changes.log", DATASETS];

/** No name begins with a slash. */
const NEXT = String.raw`printf '\000/next\000'`;

const SCRIPT = `
  # Git only warns of a folder that it may not enter, and the changes in there would be lost.
  { complaint=$(git diff-files -z --name-only 2>&1 >&3) || { echo "$complaint" >&2; exit 1; }; } 3>&1
  case $complaint in *": Permission denied"*) echo "$complaint" >&2; exit 1 ;; esac
  git -c "core.excludesFile=$GIT_WORK_TREE/.git/info/exclude" ls-files -z --others --exclude-standard
  git ls-files -z --others -- ${ALWAYS_KEPT.join(" ")}
  ${NEXT}
  git ls-files -z
  ${NEXT}

  # The clone's own repository. A broken one has nothing to say.
  unset GIT_INDEX_FILE
  GIT_DIR=$GIT_WORK_TREE/.git
  git -c core.fsmonitor=false ls-files -z -t 2>/dev/null || true
  ${NEXT}
  hook=$(git rev-parse --git-path hooks/pre-commit 2>/dev/null) || exit 0
  [ ! -x "$hook" ] || printf %s "$hook"`;

export async function survey(stage: Stage): Promise<Survey> {
  const parts = (await stage.run(SCRIPT)).split("\0/next\0");
  const [changed = [], tracked, tagged = []] = parts.map(splitList);
  const known = new Set(tracked);
  const agents = tagged.map((entry) => ({ name: entry.slice(2), isSkipped: entry.startsWith("S") }));
  return {
    changed,
    forced: agents.flatMap(({ name }) => (known.has(name) ? [] : [name])),
    skipped: new Set(agents.flatMap(({ name, isSkipped }) => (isSkipped ? [name] : []))),
    hook: readable(parts.at(-1) ?? "") || null,
  };
}
