// npm runs this after an install in a clone, before `npm pack`, and in its own clone of a git URL.
import { existsSync } from "node:fs";
import { build, fail } from "./shell.mjs";

// For `npm install -g` of a git URL, npm passes `-g` on to its clone, which then gets none of the build tools.
if (process.env.npm_config_global === "true" && !existsSync("node_modules/typescript")) {
  fail(
    "npm leaves out Kapso's build tools when it installs a git URL or a fresh clone with -g.\n" +
      "In a clone, run `npm run setup && npm pack`, and install that tarball.",
  );
}
build();
