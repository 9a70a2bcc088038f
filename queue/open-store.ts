import type { Logger } from "pino";
import type { Environment } from "../config/environment.ts";
import type { QueueName } from "../src/campaign/owed-jobs.ts";
import type { QueueCensus } from "../src/ports/queue-stats.ts";
import type { Log } from "../src/service/ports.ts";
import type { Passes } from "../src/service/tokens.ts";
import { connect } from "./connect.ts";
import { type Consumer, consume, type Handler } from "./consume.ts";
import { embeddedRedis } from "./embedded/embedded-redis.ts";
import { lineName, type OwedJobs, openOwedJobs } from "./outbox-relay.ts";
import { openNews } from "./pub-sub.ts";
import { type Census, openCensus } from "./queue-stats.ts";
import { redisLog } from "./redis-event-store.ts";
import { redisPasses } from "./redis-passes.ts";

/** Redis and BullMQ, as the rest of Kapso sees them. */
export interface Store extends Pick<OwedJobs, "countDue" | "lineUp">, Pick<Census, "queues"> {
  log: Log;
  passes: Passes;
  census(labels: string[]): Promise<QueueCensus[]>;
  consume(queue: QueueName, concurrency: number, handle: Handler, label?: string): Consumer;
  isConnected(): boolean;
  close(): Promise<void>;
}

export async function openStore(
  { home, redisUrl }: Pick<Environment, "home" | "redisUrl">,
  env: NodeJS.ProcessEnv,
  logger: Logger,
): Promise<Store> {
  const embedded = redisUrl === null ? embeddedRedis(home, env) : null;
  await embedded?.start();
  const redis = await connect(embedded?.socket ?? (redisUrl as string), logger);

  let restart: Promise<void> | undefined;
  const keepServerUp = (): void => {
    restart ??= embedded
      ?.start()
      .catch((error: Error) => logger.error(error.message))
      .finally(() => {
        restart = undefined;
      });
  };
  redis.on("reconnecting", keepServerUp);

  const news = await openNews(redis);
  const owedJobs = openOwedJobs(redis, logger);
  await owedJobs.reconcile();
  const census = openCensus(redis);

  return {
    log: redisLog(redis, news, owedJobs),
    passes: redisPasses(redis),
    census: census.take,
    queues: census.queues,
    countDue: owedJobs.countDue,
    lineUp: owedJobs.lineUp,
    consume: (queue, concurrency, handle, label) => consume(redis, lineName(queue, label), concurrency, handle, logger),
    isConnected: () => redis.status === "ready",

    async close() {
      redis.off("reconnecting", keepServerUp);
      if (redis.status === "ready") await Promise.all([owedJobs.close(), census.close()]);
      news.close();
      redis.disconnect();
      await restart;
      await embedded?.stop();
    },
  };
}
