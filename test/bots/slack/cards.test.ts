import fc from "fast-check";
import { expect, test } from "vitest";
import type { Card, Part } from "../../../bots/cards/card.ts";
import { renderCard } from "../../../bots/slack/render/card.ts";
import { renderForm } from "../../../bots/slack/render/form.ts";
import { checkMessage, checkView } from "../../stand-ins/slack/block-kit.ts";
import { pingsOf, rowLabelsOf } from "../../stand-ins/slack/display.ts";
import { cases } from "../../support/cases.ts";
import { labels, requestCard, spansOf } from "../adapters.ts";
import { running } from "./installed.ts";

const owner = "U0MEMBER01";

const request = (values: Record<string, string>) => requestCard(owner, values);

async function shown(card: Card) {
  const { slack, chat, thread } = await running();
  await chat.post(thread, card, "card");
  return { ...slack.messages(thread)[0], fits: chat.fits(card) };
}

test("every kind of part is shown", async () => {
  const seen = await shown({
    summary: "churn-7",
    parts: [
      { kind: "text", spans: [{ bold: "churn-7" }, " is\nrunning ", { link: "https://example.com/7", label: "log" }] },
      {
        kind: "figures",
        figures: [
          { label: "Best", value: "0.83" },
          { label: "Branch", value: "_exp_ *2*" },
        ],
      },
      { kind: "row", label: "goal", value: "raise\nAUC" },
      { kind: "note", spans: ["Started by ", { mention: owner }] },
    ],
    buttons: [{ label: "Stop", action: "stop:churn-7", style: "danger" }],
  });

  expect(seen).toMatchObject({
    text: `churn-7 is running log\nBest\n0.83\nBranch\n_exp_ *2*\ngoal\nraise\nAUC\nStarted by <@${owner}>`,
    buttons: ["Stop"],
    pings: [owner],
    fits: true,
  });
});

test("a value that is too long only once escaped is cut, and the card says that it does not fit", async () => {
  const seen = await shown(request({ hit: "<".repeat(2900) }));
  expect(seen.text).toMatch(/\nhit\n<{500,}…\ntried\nshort\n/);
  expect(seen.fits).toBe(false);
});

test("long values share the room, are cut between characters, and leave short ones whole", async () => {
  const family = "👨‍👩‍👧";
  const long = family.repeat(2000);
  const seen = await shown(request({ for: long, hit: long, tried: long, fix: "Put it in .env" }));

  expect(seen.text).toMatch(new RegExp(`\nhit\n(${family})+…\ntried\n(${family})+…\nfix\nPut it in .env\n`, "u"));
  expect(seen.buttons).toHaveLength(1);
});

test("an agent's markup is shown as text and pings nobody", async () => {
  const markup = "<!channel> @everyone <@U123> ``` *fix* :tada: &amp;";
  const seen = await shown(request({ key: markup, hit: markup, tried: markup }));

  expect(seen.text).toContain(`needs ${markup}\nkey\n${markup}\nfor\nshort\nhit\n${markup}\ntried\n${markup}\n`);
  expect(seen.pings).toEqual([owner]);
});

test.each([
  ["letters", "K".repeat(300)],
  ["emoji", "🔑".repeat(300)],
])("a key of 300 %s makes a valid card and button", async (_, key) => {
  const seen = await shown(request({ key }));
  expect(seen.text).toContain(`key\n${key}\n`);
  expect(seen.buttons).toEqual([expect.stringMatching(/^Set (K|🔑)+…$/u)]);
});

const markup = fc.constantFrom(
  ...["<!channel>", "<!here|x>", "<!subteam^S1>", "<@U0ADMIN001>", "@everyone", "<https://a.example|b>", "&lt;"],
  ...["```", "\n*fix*\n", "\n> ", "*", "_", "`", "<", ">", "&", "|", '"', "\\", ":tada:"],
  ...["\r\n", "\u2028", "\u202e", "\0", "\ud83d", "\u0301", " ", "\t", "👨‍👩‍👧", "漢", "ع"],
);
const piece = fc.oneof(markup, fc.string({ unit: "binary", maxLength: 4 }), fc.string({ maxLength: 8 }));
const short = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
const long = fc.tuple(short, fc.nat(1200)).map(([text, times]) => text.repeat(times));
const text = fc.oneof({ arbitrary: short, weight: 4 }, { arbitrary: long, weight: 1 });

const span = fc.oneof(...spansOf(text), fc.constant({ mention: owner }));
const part: fc.Arbitrary<Part> = fc.oneof(
  fc.record({ kind: fc.constantFrom("text", "note"), spans: fc.array(span, { maxLength: 5 }) }),
  fc.record({ kind: fc.constant("row"), label: text, value: text, code: fc.boolean() }),
  fc.record({
    kind: fc.constant("figures"),
    figures: fc.array(fc.record({ label: text, value: text }), { maxLength: 12 }),
  }),
);
const card: fc.Arbitrary<Card> = fc.record({
  summary: text,
  parts: fc.oneof(fc.array(part, { maxLength: 6 }), fc.array(part, { maxLength: 60, size: "max" })),
  buttons: fc
    .array(text, { maxLength: 30, size: "max" })
    .map((labels) => labels.map((label, n) => ({ label, action: String(n).padEnd(100, "x") }))),
});

test("no card is refused, or pings anyone whom it does not mention", () => {
  const property = fc.property(card, (card) => {
    const message = renderCard(card);
    checkMessage(message);
    expect(pingsOf(message).filter((who) => who !== owner)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: cases(150) });
});

test("no values add a row to a request, or push a row or its button out", () => {
  const values = fc.record(Object.fromEntries(labels.map((label) => [label, text])));
  const property = fc.property(values, (values) => {
    const message = renderCard(request(values));
    checkMessage(message);
    expect(rowLabelsOf(message)).toEqual(labels);
    expect(pingsOf(message)).toEqual([owner]);
    expect(message.blocks.at(-1)).toMatchObject({ elements: [{ action_id: "done:churn-7.1" }] });
  });
  fc.assert(property, { seed: 2, numRuns: cases(300) });
});

test("no form is refused, and a value is never shown cut", () => {
  const property = fc.property(text, text, text, (caption, hint, value) => {
    const field = { name: "objective", label: caption, hint, value };
    const view = renderForm({ action: "build", title: caption, submit: caption, fields: [field] }, "{}");
    checkView("modal", view);
    expect([undefined, value.length]).toContain(view.blocks[0].element.initial_value?.length);
  });
  fc.assert(property, { seed: 3, numRuns: cases(300) });
});

test("the stand-in does refuse and ping when a card is rendered carelessly", () => {
  const section = (text: string) => ({ blocks: [{ type: "section", text: { type: "mrkdwn", text } }] });

  expect(() => checkMessage(section("&lt;".repeat(2900)))).toThrow("invalid_blocks");
  expect(() => checkMessage(section("🔑".slice(0, 1)))).toThrow("invalid_blocks");
  expect(pingsOf(section("<!channel> <@U123> @everyone"))).toEqual(["channel", "U123", "everyone"]);
  expect(rowLabelsOf(section("*hit*\n```401```\n*fix*\nforged"))).toEqual(["hit", "fix"]);
});
