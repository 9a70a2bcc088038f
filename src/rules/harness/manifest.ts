import { z } from "zod";
import { section, text } from "../../../lib/files/fields.ts";
import { looksLikeToken } from "../../../lib/secrets/looks-like-token.ts";

export const MANIFEST = "harness.yaml";

export const Name = z
  .string()
  .regex(
    /^[a-z][a-z0-9-]{0,39}$/,
    "a name has up to 40 small letters, digits and hyphens. Write one like `node-speed`.",
  );

const maxServers = 10;

const Variable = z.string().regex(/^[A-Za-z_]\w{0,99}$/, "this is not a variable's name. Write one like `LOG_LEVEL`.");

/** The manifest goes into the campaign's log, which holds no secret. */
const word = text(2000).refine(
  (value) => !looksLikeToken(value),
  "it looks like a secret. Put it in the project's env file, whose variables every server gets.",
);

const Server = section({
  command: z.array(word).min(1, "it is empty. List the program and its arguments.").max(100),
  env: z.record(Variable, word).nullish(),
});

export const Manifest = section({
  name: Name,
  version: text(40),
  description: text(300).nullish(),
  mcp_servers: z
    .record(
      Name.refine((name) => name !== "kapso", "Kapso's own tools have this name. Choose another."),
      Server,
    )
    .refine((servers) => Object.keys(servers).length <= maxServers, `it is over the limit of ${maxServers} servers.`)
    .nullish(),
  verifier: text(2000).nullish(),
});

/** Other programs read skills too, and add keys of their own. */
export const SkillFrontMatter = z.looseObject({ name: text(64), description: text(1024) });
