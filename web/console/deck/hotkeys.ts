import type { Action } from "../../../src/views/api-shapes.ts";

/** Each action's key, the same on every kind of card: `a` says yes and `d` says no. A question's options are digits. */
export function hotkeysFor(actions: Action[]): (string | undefined)[] {
  const options = actions.filter(({ act, body }) => act === "reply" && body.note);
  const wanted = actions.map((action) => {
    if (options.includes(action)) return options.indexOf(action) < 9 ? `${options.indexOf(action) + 1}` : undefined;
    if (action.input === "note") return "r";
    if (action.body.for_turn) return "t";
    if (action.act === "deny" || action.act === "decline") return "d";
    if (action.act === "ack") return "e";
    return action.style === "primary" ? "a" : undefined;
  });
  return wanted.map((key, index) => (wanted.indexOf(key) === index ? key : undefined));
}
