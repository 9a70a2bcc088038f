import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { agents } from "../../../workers/sessions/agents.ts";
import { inOrder } from "../../stand-ins/model/script.ts";
import { agentPrograms, heard, say, shell } from "../../support/agents.ts";
import { scriptedBench } from "./bench.ts";

const claims = { "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "dummy" } };
const idToken = [{ alg: "none" }, claims, "x"].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));

/** Each program's login file, as a subscription's sign-in leaves it. */
const subscriptions = {
  "claude-code": {
    key: "ANTHROPIC_API_KEY",
    path: "operator/.claude/.credentials.json",
    inRun: "$CLAUDE_CONFIG_DIR/.credentials.json",
    login: (accessToken: string, refreshToken: string) => ({
      claudeAiOauth: { accessToken, refreshToken, expiresAt: Date.now() + 1e9, scopes: ["user:inference"] },
    }),
  },
  codex: {
    key: "OPENAI_API_KEY",
    path: "operator/.codex/auth.json",
    inRun: "$CODEX_HOME/auth.json",
    login: (access_token: string, refresh_token: string) => ({
      tokens: { id_token: idToken.join("."), access_token, refresh_token, account_id: "dummy" },
      last_refresh: new Date().toISOString(),
    }),
  },
};

describe.each(agentPrograms)("%s", (kind) => {
  const { key, path, inRun, login } = subscriptions[kind];
  const settings = { kind, model: null, command: null, env: [] };

  test("runs on the operator's subscription, hands a refreshed token back, and saves neither", async () => {
    const refresh = `sed s/token-old/token-new/ "${inRun}" > ~/next && mv ~/next "${inRun}" && cat "${inRun}"`;
    const { run, model, hostEnv, file, saved } = await scriptedBench(kind, inOrder(shell(refresh), say("Done.")));
    const stored = file(path, JSON.stringify(login(model.key, "dummy-refresh-token-old")));

    const { ending } = await run("Begin.", { hostEnv: { ...hostEnv, [key]: "" } });

    expect(ending).toEqual({ kind: "finished" });
    expect(heard(model, "tool")[0]).toContain("dummy-refresh-token-new");
    expect(readFileSync(stored, "utf8")).toContain("dummy-refresh-token-new");
    expect(saved()).toHaveLength(1);
    expect(saved()[0]).not.toMatch(new RegExp(`dummy-refresh-token|${model.key}`));
  });

  test("its check and its secrets find the key, or else the login file", async () => {
    const { model, hostEnv, file } = await scriptedBench(kind, inOrder());
    const keyless = { ...hostEnv, [key]: "" };
    const { check, secrets } = agents[kind];

    expect(await check(settings, hostEnv)).toEqual({ found: expect.stringContaining(`logged in by ${key}`) });
    expect(await check(settings, keyless)).toMatchObject({ fault: { kind: "login" } });
    expect(await check({ ...settings, command: ["/no/such"] }, hostEnv)).toMatchObject({ fault: { kind: "program" } });

    const stored = file(path, JSON.stringify(login("access", "refresh")));

    expect(await check(settings, keyless)).toEqual({ found: expect.stringContaining(stored) });
    expect(await secrets(settings, hostEnv)).toEqual(expect.arrayContaining([model.key, "access", "refresh"]));
  });
});
