import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import type { Log } from "../src/service/ports.ts";
import { keys } from "./keys.ts";

/** Signals that a log has grown, over one subscription for the whole process. */
export interface News extends Pick<Log, "listen" | "remark"> {
  close(): void;
}

const everyCampaign = "*";

export async function openNews(redis: Redis): Promise<News> {
  const listeners = new EventEmitter().setMaxListeners(0);
  const subscriber = redis.duplicate({ autoResubscribe: false });
  // The main connection reports the same outage.
  subscriber.on("error", () => {});
  subscriber.on("message", (_channel, message: string) => {
    const space = message.indexOf(" ");
    if (space >= 0) listeners.emit(message.slice(0, space), message.slice(space + 1));
    else for (const name of [message, everyCampaign]) listeners.emit(name, null);
  });
  await subscriber.subscribe(keys.news);

  // Signals sent while the connection was down are gone, so everyone looks again.
  subscriber.on("ready", async () => {
    await subscriber.subscribe(keys.news).catch(() => {});
    for (const campaign of listeners.eventNames()) listeners.emit(campaign, null);
  });

  return {
    listen(campaign, listener) {
      listeners.on(campaign ?? everyCampaign, listener);
      return () => listeners.off(campaign ?? everyCampaign, listener);
    },
    remark(campaign, remark) {
      if (redis.status === "ready") redis.publish(keys.news, `${campaign} ${remark}`).catch(() => {});
    },
    close: () => subscriber.disconnect(),
  };
}
