import { InputError } from "../../lib/errors/input-error.ts";
import type { TokenJson } from "../../src/service/tokens.ts";
import { alignRows, type Row } from "../../src/views/rows.ts";
import { withHub } from "../hub-client/hub-client.ts";
import type { Run } from "../terminal/invocation.ts";

export const run: Run = async ({ words: [verb, name], flags, env, say, result }) => {
  if (verb === "create" && name) {
    const made = await withHub(env, "terminal", (hub) => hub.call("create_token", { person: name }));
    // Standard output holds the token alone, so that a script can capture it.
    if (!flags.json) say(made.token);
    process.stderr.write(`It is shown this once. To end it: kapso token revoke ${made.id}\n`);
    result(made);
  } else if (verb === "list" && !name) {
    const { tokens } = await withHub(env, "terminal", (hub) => hub.call("list_tokens", {}));
    if (!flags.json) say(tokens.length > 0 ? table(tokens) : "No tokens. Make one with: kapso token create NAME");
    result({ tokens });
  } else if (verb === "revoke" && name) {
    const { revoked } = await withHub(env, "terminal", (hub) => hub.call("revoke_tokens", { which: name }));
    if (!flags.json) say(`Revoked:\n${table(revoked)}`);
    result({ revoked });
  } else {
    throw new InputError("Write `kapso token create NAME`, `kapso token list` or `kapso token revoke ID|NAME`.");
  }
  return 0;
};

function table(tokens: TokenJson[]): string {
  const kinds = { token: "token", cookie: "console sign-in" };
  return alignRows(
    tokens.map(({ id, person, kind, created_at }): Row => [id, `${created_at}  ${person}'s ${kinds[kind]}`]),
  );
}
