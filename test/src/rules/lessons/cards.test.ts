import { expect, test } from "vitest";
import { readCard } from "../../../../src/rules/lessons/card.ts";
import { searchLessons } from "../../../../src/rules/lessons/search.ts";

const card = (title: string, body: string) => readCard("same-id.md", `---\ntitle: ${title}\n---\n${body}`);

test("a card needs only a title and a text, and may come from Windows", () => {
  expect(
    readCard("db/index.md", "\uFEFF---\r\ntitle: Index it\r\ntags: sql\r\n---\r\n\r\nOne\r\n---\r\nTwo\r\n"),
  ).toEqual({
    id: "db/index",
    title: "Index it",
    kind: "note",
    tags: ["sql"],
    evidence: [],
    body: "One\n---\nTwo",
  });
});

test.each([
  ["# Notes", "a.md:1: it has no front matter"],
  ["---\ntitle: A\nText", "a.md:1: the front matter never ends"],
  ["---\ntitle: A\n---\n", "a.md:3: nothing follows"],
  ["---\ntitle: A\nkind: workd\n---\nText", "a.md:3: kind: `workd` is not one of the choices. Did you mean `worked`?"],
  ["---\ntitle: A\nevidence:\n  - { campaign: c, experiment: 1.5 }\n---\nText", "a.md:4: evidence[0].experiment"],
  ["---\ntitle: A: b\n---\nText", "a.md:2: this is not valid YAML"],
  [`---\ntitle: A\n---\n${"123456789\n".repeat(900)}`, "a.md:804: the text passes the limit"],
])("a broken card is refused with its line (%#)", (text, message) => {
  expect(() => readCard("a.md", text)).toThrow(message);
});

test("search finds other forms of a word, slips and parts of names, and puts titles first", () => {
  const cards = [
    card("Batch the writes", "A cache did not help here."),
    card("Cache parsed templates", "Parsing took most of the time."),
    card("Avoid readFileSync in handlers", "It blocks the event loop."),
  ];
  const found = (query: string, limit = 5) => searchLessons(cards, query, limit).map((hit) => cards.indexOf(hit));

  expect(found("caching")).toEqual([1, 0]);
  expect(found("caching", 1)).toEqual([1]);
  expect(found("tenplates")).toEqual([1]);
  expect(found("how to read a file")).toEqual([2]);
  expect([found("the"), found(""), found("kubernetes"), found("__proto__ constructor")]).toEqual([[], [], [], []]);
});
