import { expect, test } from "vitest";
import { readEmoji, readReply } from "../../../../src/rules/inbox/reply-words.ts";

const replies = {
  done: ["", "  \n", "Done!", "ok, done", "✅", ":white_check_mark:"],
  unavailable: ["not available", "Not available.", "n/a", "N/A", "Sorry, we don’t have it", "*not available*", "❌"],
  holding: ["looking", "on it", "one sec", "On it 👀", "ok, let me check"],
  answer: [
    "it was not available before, added it now",
    "not available yet, try the mirror",
    "not available?",
    "looking good, use the second file",
    "yes",
    "x",
  ],
};

for (const [kind, texts] of Object.entries(replies)) {
  test.each(texts)(`%j is read as ${kind}`, (text) => {
    expect(readReply(text)).toBe(kind);
  });
}

test.each(["✅", "✔", "✔\uFE0F", "heavy_check_mark", "white_check_mark::skin-tone-3"])(
  "%s is a check mark",
  (emoji) => {
    expect(readEmoji(emoji)).toBe("check");
  },
);

test.each(["+1::skin-tone-3", "👍🏽", "tada"])("%s answers nothing", (emoji) => {
  expect(readEmoji(emoji)).toBeNull();
});
