import fc from "fast-check";
import { expect, test } from "vitest";
import { mask, secretValues } from "../../../lib/secrets/mask.ts";

const secret = 'p@ss "wörd"/1+2';

test.each([
  ["as it is", secret],
  ["in JSON", JSON.stringify(secret).slice(1, -1)],
  ["in a URL", encodeURIComponent(secret)],
  ["in base64", Buffer.from(secret).toString("base64")],
])("a secret is masked %s", (_, printed) => {
  expect(mask(`got ${printed}, twice: ${printed}`, [secret])).toBe("got [secret], twice: [secret]");
});

test.each(["a:", "ab:", "abc:"])("a secret is masked in a Basic header after %j", (user) => {
  expect(mask(Buffer.from(user + secret).toString("base64"), [secret])).toMatch(/^.{0,6}\[secret\].{0,3}$/);
});

test("one line of a key of many lines is masked", () => {
  expect(mask("bad line: second-line-of-it", ["first-line-of-it\nsecond-line-of-it"])).toBe("bad line: [secret]");
});

test("secrets that overlap leave no piece showing", () => {
  expect(mask("<abcdefgh>", ["abcde", "defgh"])).toBe("<[secret]>");
});

test("no secret survives, wherever it stands", () => {
  const secrets = fc.string({ minLength: 9, unit: "binary" });
  fc.assert(
    fc.property(fc.string(), secrets, (text, value) => !mask(text + value + text, [value]).includes(value)),
    { seed: 1 },
  );
});

test("an env file's settings are not secrets, so they stay readable", () => {
  const env = {
    API_KEY: "hunter22",
    DATABASE_URL: "postgres://app:s3cr%40t@db/app",
    NODE_ENV: "production",
    maxTokens: "4096",
    KEY_FILE: "/srv/key.pem",
    USE_AUTH: "true",
    EMPTY_TOKEN: "",
  };
  expect(secretValues(env)).toEqual(["hunter22", env.DATABASE_URL, "s3cr%40t", "s3cr@t"]);
});
