/** The hold-out's files. The commit's message lists the brief's paths after a blank line, one a line. */
export const HIDDEN_REF = "refs/kapso/hidden";

/** For `info/attributes`: bytes go in and come out unchanged, whatever a `.gitattributes` says. */
export const VERBATIM = "* -text -filter -ident -working-tree-encoding\n";

/** The agent's own notes. No evaluation sees them, so writing them does not outdate a score. */
export const NOTES = ["PLAN.md", "changes.log"];

/** Where a drafted evaluator goes. It is always protected. */
export const EVALUATOR_FOLDER = "kapso_evaluation";

/** Patterns for what running an evaluator leaves beside it. Ignore rules hold for these even where its folder is kept. */
export const EVALUATOR_LEFTOVERS = [
  ...["__pycache__/", "*.pyc", ".*_cache/", ".cache/", ".hypothesis/", ".venv/", "node_modules/"],
  ...["target/", "build/", "*.o", "*.class", "coverage/", ".coverage", "*.log", ".DS_Store"],
];
