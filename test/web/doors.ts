import { expect } from "vitest";
import { operations } from "../../src/operations/operations.ts";
import type { ApiClient } from "./hub.ts";

export const turnedAway =
  /Viewers can only|not a member of|own work|Only an admin|Only owner, who|missing, unknown or revoked/;

/** For each door, the way to call an operation by its name. */
export const doors = {
  async api(person: ApiClient) {
    return async (command, input) => {
      const [method, pattern] = operations.find(({ name }) => name === command).route.split(" ");
      const rest = Object.fromEntries(Object.entries(input).filter(([name]) => !pattern.includes(`:${name}`)));
      const path = pattern.replace(/:(\w+)/g, (_, name) => input[name]);
      const { status, body } = await person.send(method, path, method === "POST" ? rest : undefined);
      if (turnedAway.test(body.error)) expect([401, 403]).toContain(status);
      return { ok: status === 200, text: JSON.stringify(body) };
    };
  },
  async mcp(person: ApiClient) {
    const connected = person.mcp();
    await connected.catch(() => {});
    return (name, input) =>
      connected
        .then((mcp) => mcp.callTool({ name, arguments: input }))
        .then(({ isError, content }) => ({ ok: !isError, text: content[0].text }))
        .catch(({ message }) => ({ ok: false, text: message }));
  },
};
