import fc from "fast-check";
import { expect, test } from "vitest";
import { owing, scratchStore } from "./store.ts";

const names = ["failed churn ana", "request  ana maria", "request churn ben"];
/** Places this large are the ones that Lua would round. */
const base = 6.1e13 + 123;
const lying = fc.record({ pile: fc.constantFrom(...names), place: fc.nat(5), read: fc.boolean() });

test("a page of the deck is that part of its piles, sorted, from a place or from an item", async () => {
  const { log, redis } = await scratchStore();
  const property = fc.asyncProperty(
    fc.array(lying, { minLength: 1, maxLength: 20 }),
    fc.subarray(names),
    fc.nat(3),
    fc.nat(22),
    async (drawn, wanted, from, start) => {
      await redis.flushall();
      const all = drawn.map((each, index) => ({ ...each, id: `churn-1.${index + 10}` }));
      const places = all.map(({ pile, id, place }) => ({ index: `pile:${pile}`, member: id, place: base + place }));
      await log.write(owing(0, [], { places }));
      const marked = all.filter(({ read }) => read).map(({ id }) => id);
      for (const id of [...marked, "churn-1.99"]) await log.markRead("ana", id);

      const deck = wanted
        .flatMap((name) => all.filter(({ pile, place }) => pile === name && place >= from))
        .sort((a, b) => a.place - b.place);
      const piles = wanted.map((name) => ({ name, from: base + from }));
      const pageAt = (offset: number) => ({
        offset,
        items: deck.slice(offset, offset + 4).map(({ id, read }) => ({ id, unread: !read })),
        sizes: wanted.map((name) => deck.filter(({ pile }) => pile === name).length),
        unread: deck.filter(({ read }) => !read).length,
      });
      const deal = (offset: number | string) => log.deal({ piles, reader: "ana", offset, limit: 4 });

      expect(await deal(start)).toEqual(pageAt(Math.max(0, Math.min(start, deck.length - 1))));
      expect(await deal(deck[start]?.id ?? "churn-1.99")).toEqual(pageAt(deck[start] ? start : 0));
      expect((await log.readMarks("ana")).sort()).toEqual(marked);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
