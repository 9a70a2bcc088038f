import { DATASETS, EVALUATOR_FOLDER, EVALUATOR_LEFTOVERS } from "../../src/model/conventions.ts";
import { readable, splitList } from "./git.ts";
import type { Stage } from "./stage.ts";

/** How the clone's files differ from the stage's index. Names are raw. */
export interface Scan {
  /** Files that changed, were deleted, are new and not ignored, or are always kept. A nested repository ends in `/`. */
  changed: string[];
  tracked: Set<string>;
  /** What only the agent's own index holds, as after `git add --force`. The agent can write any name there. */
  forced: string[];
  /** What a sparse checkout leaves out of the clone, which is no deletion. */
  skipped: Set<string>;
  /** The clone's pre-commit hook, if it has one that can run. */
  hook: string | null;
}

/** Kept even where ignore rules cover them. */
const alwaysKept = ["PLAN.md", "changes.log", DATASETS];

/** Separates the script's lists. It cannot be a file's name, since none begins with a slash. */
const printSeparator = String.raw`printf '\000/next\000'`;

const listWithIgnores = `git -c "core.excludesFile=$GIT_WORK_TREE/.git/info/exclude" ls-files --exclude-standard`;

/**
 * Lists the evaluator's files that are saved despite ignore rules, then those that the folder's own .gitignore names.
 * If the repository's rules let its own evaluator through, they were written for it and are respected. Other rules
 * would drop a drafted evaluator, so they are overridden.
 */
const evaluatorScript = ({ seed, overlay }: Stage): string => `
  folder=${EVALUATOR_FOLDER}
  if [ -d $folder ] && [ ! -L $folder ]; then
    ${overlay ? `git ls-tree -r -z --name-only ${overlay} -- $folder` : ""}
    ${printSeparator}
    if [ -z "$(git ls-tree ${seed} -- $folder)" ] ||
      [ "$(git ls-files -- $folder)" = "$(${listWithIgnores} --cached --ignored -- $folder)" ]; then
      git ls-files -z --others ${EVALUATOR_LEFTOVERS.map((pattern) => `-x '${pattern}'`).join(" ")} -- $folder
      ${printSeparator}
      GIT_WORK_TREE=$GIT_WORK_TREE/$folder GIT_INDEX_FILE=$GIT_DIR/no-index \\
        git -C $folder ls-files -z --others --ignored --exclude-per-directory=.gitignore
    fi
  fi`;

const scanScript = `
  # Git only warns of a folder that it may not enter, and the changes in there would be lost.
  { errors=$(git diff-files -z --name-only 2>&1 >&3) || { echo "$errors" >&2; exit 1; }; } 3>&1
  case $errors in *": Permission denied"*) echo "$errors" >&2; exit 1 ;; esac
  ${listWithIgnores} -z --others
  git ls-files -z --others -- ${alwaysKept.join(" ")}
  ${printSeparator}
  git ls-files -z
  ${printSeparator}

  # The clone's own repository. A broken one prints nothing.
  unset GIT_INDEX_FILE
  GIT_DIR=$GIT_WORK_TREE/.git
  git -c core.fsmonitor=false ls-files -z -t 2>/dev/null || true
  ${printSeparator}
  hook=$(git rev-parse --git-path hooks/pre-commit 2>/dev/null) || exit 0
  [ ! -x "$hook" ] || printf %s "$hook"`;

export async function scan(stage: Stage): Promise<Scan> {
  const script = `(${scanScript})\n${printSeparator}\n${evaluatorScript(stage)}`;
  const parts = (await stage.run(script)).split("\0/next\0").map(splitList);
  const [changed = [], indexed, tagged = [], [hook] = [], overlaid = [], inEvaluator = [], ignored = []] = parts;
  const tracked = new Set(indexed);
  const ownIgnored = new Set(ignored.map((name) => `${EVALUATOR_FOLDER}/${name}`));
  const agents = tagged.map((entry) => ({ name: entry.slice(2), isSkipped: entry.startsWith("S") }));
  return {
    changed: [...changed, ...overlaid, ...inEvaluator.filter((name) => !ownIgnored.has(name))],
    tracked,
    forced: agents.flatMap(({ name }) => (tracked.has(name) ? [] : [name])),
    skipped: new Set(agents.flatMap(({ name, isSkipped }) => (isSkipped ? [name] : []))),
    hook: hook ? readable(hook) : null,
  };
}
