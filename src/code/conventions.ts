/** The hold-out's files. The commit's message lists the brief's paths after a blank line, one a line. */
export const HIDDEN_REF = "refs/kapso/hidden";

/** For `info/attributes`: bytes go in and come out unchanged, whatever a `.gitattributes` says. */
export const VERBATIM = "* -text -filter -ident -working-tree-encoding\n";

/** Variables under which git commits as Kapso, takes paths literally, and reads nobody's settings or keys. */
export const AS_KAPSO = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_AUTHOR_NAME: "Kapso",
  GIT_AUTHOR_EMAIL: "kapso@localhost",
  GIT_COMMITTER_NAME: "Kapso",
  GIT_COMMITTER_EMAIL: "kapso@localhost",
};

/** The agent's own notes. No evaluation sees them, so writing them does not outdate a score. */
export const NOTES = ["PLAN.md", "changes.log"];
