import type { Redis } from "ioredis";
import { z } from "zod";
import type { InboxIndex } from "../src/ports/inbox-index.ts";
import { keys } from "./keys.ts";
import { scriptOn } from "./script.ts";

const count = z.number();
const PageReply = z.tuple([z.array(z.tuple([z.string(), count])), count, z.array(count), count]);

const partitionPrefix = keys.index("partition:");

export function redisInboxIndex(redis: Redis): InboxIndex {
  const pageScript = scriptOn(redis, "page");
  return {
    list: (index, offset, limit) => redis.zrevrange(keys.index(index), offset, offset + limit - 1),
    size: (index) => redis.zcard(keys.index(index)),
    // Sorted, so that items with one sort key keep their order from page to page.
    partitions: async () => (await redis.smembers(keys.partitions)).sort(),

    async page({ partitions, reader, offset, limit }) {
      // Lua would round a sort key that it turned from a number into text.
      const wanted = JSON.stringify(partitions.map(({ name, from }) => ({ name, from: String(from) })));
      const reply = await pageScript(
        [keys.partitions, keys.readMarks(reader ?? "")],
        [partitionPrefix, wanted, offset, limit],
      );
      const [items, start, sizes, unread] = PageReply.parse(reply);
      return { items: items.map(([id, read]) => ({ id, unread: read === 0 })), offset: start, sizes, unread };
    },

    readMarks: (person) => redis.smembers(keys.readMarks(person)),
    async markRead(person, item) {
      await redis.sadd(keys.readMarks(person), item);
    },
    markerAt: (message) => redis.hget(keys.markers, message),
  };
}
