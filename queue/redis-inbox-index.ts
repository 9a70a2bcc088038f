import type { Redis } from "ioredis";
import { z } from "zod";
import type { Log } from "../src/service/ports.ts";
import { keys } from "./keys.ts";
import { scriptOn } from "./script.ts";

const count = z.number();
const Answer = z.tuple([z.array(z.tuple([z.string(), count])), count, z.array(count), count]);

const pilePrefix = keys.index("pile:");

export function redisDeck(redis: Redis): Pick<Log, "piles" | "deal" | "readMarks" | "markRead"> {
  const deal = scriptOn(redis, "page");
  return {
    // Sorted, so that items with one place keep their order from page to page.
    piles: async () => (await redis.smembers(keys.piles)).sort(),

    async deal({ piles, reader, offset, limit }) {
      // Lua would round a place that it turned from a number into text.
      const wanted = JSON.stringify(piles.map(({ name, from }) => ({ name, from: String(from) })));
      const answer = await deal([keys.piles, keys.readMarks(reader ?? "")], [pilePrefix, wanted, offset, limit]);
      const [items, start, sizes, unread] = Answer.parse(answer);
      return { items: items.map(([id, read]) => ({ id, unread: read === 0 })), offset: start, sizes, unread };
    },

    readMarks: (person) => redis.smembers(keys.readMarks(person)),
    async markRead(person, item) {
      await redis.sadd(keys.readMarks(person), item);
    },
  };
}
