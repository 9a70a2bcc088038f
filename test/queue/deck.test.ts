import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchStore, writeOf } from "./store.ts";

const names = ["failed churn ana", "request  ana maria", "request churn ben"];
/** Sort keys this large are the ones that Lua would round. */
const base = 6.1e13 + 123;
const indexed = fc.record({ partition: fc.constantFrom(...names), sortKey: fc.nat(5), read: fc.boolean() });

test("a page of the deck is that part of its partitions, sorted, from an offset or from an item", async () => {
  const { events, inboxIndex, redis } = await scratchStore();
  const property = fc.asyncProperty(
    fc.array(indexed, { minLength: 1, maxLength: 20 }),
    fc.subarray(names),
    fc.nat(3),
    fc.nat(22),
    async (drawn, wanted, from, start) => {
      await redis.flushall();
      const all = drawn.map((each, index) => ({ ...each, id: `churn-1.${index + 10}` }));
      const indexChanges = all.map(({ partition, id, sortKey }) => ({
        index: `partition:${partition}`,
        member: id,
        sortKey: base + sortKey,
      }));
      await events.write(writeOf(0, [], { indexChanges }));
      const marked = all.filter(({ read }) => read).map(({ id }) => id);
      for (const id of [...marked, "churn-1.99"]) await inboxIndex.markRead("ana", id);

      const deck = wanted
        .flatMap((name) => all.filter(({ partition, sortKey }) => partition === name && sortKey >= from))
        .sort((a, b) => a.sortKey - b.sortKey);
      const partitions = wanted.map((name) => ({ name, from: base + from }));
      const pageAt = (offset: number) => ({
        offset,
        items: deck.slice(offset, offset + 4).map(({ id, read }) => ({ id, unread: !read })),
        sizes: wanted.map((name) => deck.filter(({ partition }) => partition === name).length),
        unread: deck.filter(({ read }) => !read).length,
      });
      const page = (offset: number | string) => inboxIndex.page({ partitions, reader: "ana", offset, limit: 4 });

      expect(await page(start)).toEqual(pageAt(Math.max(0, Math.min(start, deck.length - 1))));
      expect(await page(deck[start]?.id ?? "churn-1.99")).toEqual(pageAt(deck[start] ? start : 0));
      expect((await inboxIndex.readMarks("ana")).sort()).toEqual(marked);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
