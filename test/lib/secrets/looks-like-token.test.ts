import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { looksLikeToken } from "../../../lib/secrets/looks-like-token.ts";

// Made up here, so that no scanner mistakes this file for a leak.
const noise = (seed, encoding = "base64url") => createHash("sha256").update(String(seed)).digest(encoding);
const hex = noise(1, "hex");

test.each([
  ["an Anthropic key", `here: sk-ant-api03-${noise(1)}`],
  ["a GitHub token", `\`ghp_${hex.slice(0, 36)}\``],
  ["a Slack token", `xoxb-1234567890-${hex.slice(0, 24)}`],
  ["an AWS key id", `AKIA${hex.slice(0, 16).toUpperCase()}`],
  ["a private key", ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ")],
  ["a password in a URL", "postgres://app:hunter22@db.example/app"],
  ["a token in a URL", `https://example.com/data?token=${hex.slice(0, 12)}`],
  ["an assignment", "DB_PASSWORD=hunter22"],
  ["32 hex digits", `the key is ${hex.slice(0, 32)}`],
])("%s looks like a token", (_, text) => {
  expect(looksLikeToken(text)).toBe(true);
});

test.each([
  `fixed in ${hex.slice(0, 40)}`,
  `sha256:${hex}`,
  "run 123e4567-e89b-12d3-a456-426614174000 has it",
  `https://docs.example.com/d/${noise(2)}/edit`,
  "/srv/data/exports/Q3_2024_CustomerChurn_v2.parquet",
  "added OPENAI_API_KEY to the env file",
  "the key: added yesterday",
  "set API_KEY=<your key> and MAX_TOKENS=4096000",
  "use claude-sonnet-4-5-20250929 or meta-llama/Llama-3.1-8B-Instruct",
  "call getUserAccessTokenFromCacheV2",
])("%j does not", (text) => {
  expect(looksLikeToken(text)).toBe(false);
});

test("at least 95 in 100 random keys of no known format are noticed", () => {
  const keys = Array.from({ length: 1000 }, (_, seed) => noise(seed));
  expect(keys.filter(looksLikeToken).length).toBeGreaterThanOrEqual(950);
});
