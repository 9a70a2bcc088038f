import { expect, test } from "vitest";
import { checkBots, readEnvironment } from "../../config/environment.ts";

test("with nothing set, Kapso lives under the home folder and listens on loopback", () => {
  expect(readEnvironment({ HOME: "/home/a", KAPSO_REDIS_URL: "" })).toMatchObject({
    home: "/home/a/.kapso",
    configFile: "/home/a/.kapso/config.yaml",
    redisUrl: null,
    host: "127.0.0.1",
    port: 7878,
    slack: null,
    discord: null,
  });
});

test("quotes and spaces around a value are dropped", () => {
  const env = { KAPSO_PORT: ' "8080" ', KAPSO_PUBLIC_URL: "'https://kapso.example/'" };
  expect(readEnvironment(env)).toMatchObject({ port: 8080, publicUrl: "https://kapso.example" });
});

test("a bad port is refused", () => {
  expect(() => readEnvironment({ KAPSO_PORT: "70000" })).toThrow("KAPSO_PORT: `70000` is not a port");
});

test("a bad URL is refused without repeating its password", () => {
  expect(() => readEnvironment({ KAPSO_REDIS_URL: "user:hunter22@db" })).toThrow(/^KAPSO_REDIS_URL(?!.*hunter22)/);
});

test.each([
  [{ SLACK_APP_TOKEN: "xapp-1" }, "SLACK_BOT_TOKEN: it is not set"],
  [{ SLACK_BOT_TOKEN: "xoxb-1" }, "Also set SLACK_APP_TOKEN"],
  [{ SLACK_BOT_TOKEN: "xapp-1", SLACK_APP_TOKEN: "xoxb-1" }, "in the wrong variable"],
])("Slack cannot start with %j", (env, message) => {
  expect(() => checkBots(readEnvironment(env))).toThrow(message);
});

test.each(["SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"])("a bot token with %s is enough", (name) => {
  expect(() => checkBots(readEnvironment({ SLACK_BOT_TOKEN: "xoxb-1", [name]: "value" }))).not.toThrow();
});
